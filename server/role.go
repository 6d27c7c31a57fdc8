package server

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// followsLeader reports whether a follower has caught up with a leader that it still hears.
func followsLeader(cluster *core.Cluster) bool {
	_, known := cluster.Leader()
	return known && !cluster.Loading
}

func (s *Server) role(c *command.Context, _ [][]byte) error {
	cluster := s.cluster()
	if !cluster.Self.Leader {
		leader, known := cluster.Leader()
		host, port := hostPort(leader.Client)
		c.Out.Array(5)
		c.Out.BulkString("slave")
		c.Out.BulkString(host)
		c.Out.Int(port)
		c.Out.BulkString(choose(followsLeader(&cluster), "connected", choose(known, "sync", "connect")))
		c.Out.Int64(int64(cluster.Self.Applied))
		return nil
	}
	c.Out.Array(3)
	c.Out.BulkString("master")
	c.Out.Int64(int64(cluster.Self.Applied))
	followers := followersUp(&cluster)
	c.Out.Array(len(followers))
	for _, m := range followers {
		host, port := hostPort(m.Client)
		c.Out.Strings(host, strconv.Itoa(port), fmt.Sprint(m.Applied))
	}
	return nil
}

func followersUp(cluster *core.Cluster) []core.Member {
	return slices.DeleteFunc(cluster.Followers(), func(m core.Member) bool { return !m.Up })
}

// infoReplication counts offsets in entries of the log, where Redis counts bytes.
func (s *Server) infoReplication(r *report) {
	cluster := s.cluster()
	leader, _ := cluster.Leader()
	r.text("role", choose(cluster.Self.Leader, "master", "slave"))
	if cluster.Self.Leader {
		followers := followersUp(&cluster)
		r.number("connected_slaves", int64(len(followers)))
		for i, m := range followers {
			host, port := hostPort(m.Client)
			r.text(fmt.Sprint("slave", i), fmt.Sprintf("ip=%s,port=%d,state=%s,offset=%d,lag=%d",
				host, port, choose(m.Loading, "send_bulk", "online"), m.Applied, m.Lag/time.Second))
		}
	} else {
		host, port := hostPort(leader.Client)
		r.text("master_host", host)
		r.number("master_port", int64(port))
		r.text("master_link_status", choose(followsLeader(&cluster), "up", "down"))
		r.number("master_last_io_seconds_ago", int64(cluster.Silence/time.Second))
		r.flag("master_sync_in_progress", cluster.Loading)
		r.number("slave_repl_offset", int64(cluster.Self.Applied))
		r.number("slave_read_only", 1)
		r.number("connected_slaves", 0)
	}
	if _, ok := s.node(); !ok {
		return
	}
	r.number("master_repl_offset", int64(cluster.Self.Applied+cluster.Behind))
	r.text("node", cluster.Self.Name)
	r.text("leader", leader.Name)
	r.number("term", int64(cluster.Term))
	r.flag("voter", cluster.Self.Voter)
	r.number("lag_entries", int64(cluster.Behind))
	if !cluster.Loading {
		r.number("lag_ms", cluster.Lag.Milliseconds())
	}
}
