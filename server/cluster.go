package server

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

var replicationCommands = []command{
	{name: "role", arity: 1, flags: fast, summary: "Returns the node's role in replication.", local: role},
	{name: "lb.cluster", arity: -2, summary: "Shows or changes the nodes of a group.", subcommands: []command{
		{name: "status", arity: 2, flags: admin, summary: "Returns the group's nodes, as this one sees them.", local: inGroup(clusterStatus)},
		{
			name: "add", arity: 4, flags: admin | noMulti, local: clusterAdd,
			syntax: "name address", summary: "Adds a running node that has no data, or gives a node a new address.",
		},
		{name: "remove", arity: 3, flags: admin | noMulti, syntax: "name", summary: "Takes a node out of the group.", local: clusterRemove},
	}},
}

var errNoGroup = errors.New("this server is not a node of a group: it was started without --node and --cluster")

// node returns the replicated log behind the DB, if it has one.
func (s *Server) node() (core.ClusterLog, bool) {
	node, ok := s.db.Log().(core.ClusterLog)
	return node, ok
}

// group returns what the node knows of its group. A single server leads a group
// with no members.
func (s *Server) group() core.Cluster {
	if node, ok := s.node(); ok {
		return node.Cluster()
	}
	return core.Cluster{Self: core.Member{Leader: true}}
}

// inGroup declares a command that a single server refuses.
func inGroup(run func(c *conn, g *core.Cluster, args [][]byte) error) func(*conn, [][]byte) error {
	return func(c *conn, args [][]byte) error {
		node, ok := c.server.node()
		if !ok {
			return errNoGroup
		}
		return run(c, new(node.Cluster()), args)
	}
}

// hangUp ends the connections that are open, once they have had the replies to
// the commands under way. Their clients took this node for the leader, and must
// look for the new one rather than go on reading here.
func (s *Server) hangUp() {
	const grace = 250 * time.Millisecond
	s.mu.Lock()
	last := s.lastID
	s.mu.Unlock()
	s.hungUp.Store(last)
	old := func() []*conn { return slices.DeleteFunc(s.clients(), func(c *conn) bool { return c.id > last }) }
	for _, c := range old() {
		c.socket.Wake()
	}
	for start := time.Now(); len(old()) > 0 && time.Since(start) < grace; {
		time.Sleep(grace / 50)
	}
	for _, c := range old() {
		c.socket.Abort()
	}
}

// hostPort splits an address for clients. One that is empty gives "" and 0.
func hostPort(address string) (host string, port int) {
	host, digits, _ := net.SplitHostPort(address)
	port, _ = strconv.Atoi(digits)
	return host, port
}

// linked reports whether a follower has caught up with a leader that it still hears.
func linked(g *core.Cluster) bool {
	_, known := g.Leader()
	return known && !g.Loading
}

// choose is for Redis's many pairs of words.
func choose(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func role(c *conn, _ [][]byte) error {
	g := c.server.group()
	if !g.Self.Leader {
		leader, known := g.Leader()
		host, port := hostPort(leader.Client)
		c.out.Array(5)
		c.out.BulkString("slave")
		c.out.BulkString(host)
		c.out.Int(port)
		c.out.BulkString(choose(linked(&g), "connected", choose(known, "sync", "connect")))
		c.out.Int64(int64(g.Self.Applied))
		return nil
	}
	c.out.Array(3)
	c.out.BulkString("master")
	c.out.Int64(int64(g.Self.Applied))
	followers := followersUp(&g)
	c.out.Array(len(followers))
	for _, m := range followers {
		host, port := hostPort(m.Client)
		c.out.Strings(host, strconv.Itoa(port), fmt.Sprint(m.Applied))
	}
	return nil
}

func followersUp(g *core.Cluster) []core.Member {
	return slices.DeleteFunc(g.Followers(), func(m core.Member) bool { return !m.Up })
}

// infoReplication counts offsets in entries of the log, where Redis counts bytes.
func infoReplication(c *conn, r *report) {
	g := c.server.group()
	leader, _ := g.Leader()
	r.text("role", choose(g.Self.Leader, "master", "slave"))
	if g.Self.Leader {
		followers := followersUp(&g)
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
		r.text("master_link_status", choose(linked(&g), "up", "down"))
		r.number("master_last_io_seconds_ago", int64(g.Silence/time.Second))
		r.flag("master_sync_in_progress", g.Loading)
		r.number("slave_repl_offset", int64(g.Self.Applied))
		r.number("slave_read_only", 1)
		r.number("connected_slaves", 0)
	}
	if _, ok := c.server.node(); !ok {
		return
	}
	r.number("master_repl_offset", int64(g.Self.Applied+g.Behind))
	r.text("node", g.Self.Name)
	r.text("leader", leader.Name)
	r.number("term", int64(g.Term))
	r.flag("voter", g.Self.Voter)
	r.number("lag_entries", int64(g.Behind))
	if !g.Loading {
		r.number("lag_ms", g.Lag.Milliseconds())
	}
}

func clusterStatus(c *conn, g *core.Cluster, _ [][]byte) error {
	c.out.Array(len(g.Members))
	for _, m := range g.Members {
		c.textFields(
			"name", m.Name,
			"role", choose(m.Leader, "leader", choose(m.Voter, "follower", "joining")),
			"state", choose(m.Up, choose(m.Loading, "loading", "up"), "down"),
			"address", m.Address,
			"clients", m.Client,
			"applied", fmt.Sprint(m.Applied),
			"lag-ms", fmt.Sprint(m.Lag.Milliseconds()),
		)
	}
	return nil
}

// textFields writes a map of names and texts, given in turn.
func (c *conn) textFields(pairs ...string) {
	c.out.Map(len(pairs) / 2)
	for _, text := range pairs {
		c.out.BulkString(text)
	}
}

func clusterAdd(c *conn, args [][]byte) error {
	return c.changeGroup(func(node core.ClusterLog) error { return node.Add(string(args[2]), string(args[3])) })
}

func clusterRemove(c *conn, args [][]byte) error {
	return c.changeGroup(func(node core.ClusterLog) error { return node.Remove(string(args[2])) })
}

func (c *conn) changeGroup(change func(core.ClusterLog) error) error {
	node, ok := c.server.node()
	if !ok {
		return errNoGroup
	}
	if err := change(node); err != nil {
		return err
	}
	c.out.OK()
	return nil
}
