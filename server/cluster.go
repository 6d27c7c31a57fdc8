package server

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

func (s *Server) clusterCommands() []command.Command {
	return []command.Command{
		{Name: "role", Arity: 1, Flags: command.Fast | command.Everyone, ACL: acl.Admin | acl.Dangerous, Summary: "Returns the node's role in replication.", Local: s.role},
		{Name: "lb.cluster", Arity: -2, ACL: acl.Board, Summary: "Shows or changes the nodes of a cluster.", Subcommands: []command.Command{
			{Name: "status", Arity: 2, Flags: command.Admin, ACL: acl.Read, Summary: "Returns the cluster's nodes, as this one sees them.", Local: s.inCluster(clusterStatus)},
			{
				Name: "add", Arity: 4, Flags: command.Admin | command.NoMulti, ACL: acl.Write, Local: s.clusterAdd,
				Syntax: "name address", Summary: "Adds a running node that has no data, or gives a node a new address.",
			},
			{Name: "remove", Arity: 3, Flags: command.Admin | command.NoMulti, ACL: acl.Write, Syntax: "name", Summary: "Takes a node out of the cluster.", Local: s.clusterRemove},
		}},
	}
}

var errNoCluster = errors.New("this server is not a node of a group: it was started without --node and --cluster")

// node returns the replicated log behind the DB, if it has one.
func (s *Server) node() (core.ClusterLog, bool) {
	node, ok := s.db.Log().(core.ClusterLog)
	return node, ok
}

// cluster returns what the node knows of its cluster. A single server leads a
// cluster with no members.
func (s *Server) cluster() core.Cluster {
	if node, ok := s.node(); ok {
		return node.Cluster()
	}
	return core.Cluster{Self: core.Member{Leader: true}}
}

// inCluster declares a command that a single server refuses.
func (s *Server) inCluster(run func(c *command.Context, cluster *core.Cluster, args [][]byte) error) command.LocalFunc {
	return func(c *command.Context, args [][]byte) error {
		node, ok := s.node()
		if !ok {
			return errNoCluster
		}
		return run(c, new(node.Cluster()), args)
	}
}

// hostPort splits an address for clients. One that is empty gives "" and 0.
func hostPort(address string) (host string, port int) {
	host, digits, _ := net.SplitHostPort(address)
	port, _ = strconv.Atoi(digits)
	return host, port
}

// choose returns one of two words, such as master or slave.
func choose(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func clusterStatus(c *command.Context, cluster *core.Cluster, _ [][]byte) error {
	c.Out.Array(len(cluster.Members))
	for _, m := range cluster.Members {
		c.Out.TextMap(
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

func (s *Server) clusterAdd(c *command.Context, args [][]byte) error {
	return s.changeMembers(c, func(node core.ClusterLog) error { return node.Add(string(args[2]), string(args[3])) })
}

func (s *Server) clusterRemove(c *command.Context, args [][]byte) error {
	return s.changeMembers(c, func(node core.ClusterLog) error { return node.Remove(string(args[2])) })
}

func (s *Server) changeMembers(c *command.Context, change func(core.ClusterLog) error) error {
	node, ok := s.node()
	if !ok {
		return errNoCluster
	}
	if err := change(node); err != nil {
		return err
	}
	c.Out.OK()
	return nil
}
