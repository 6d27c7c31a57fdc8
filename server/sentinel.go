package server

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// Every node answers as a Redis Sentinel that watches its own cluster would, which
// is how failover clients find the leader.
func (s *Server) sentinelCommands() []command.Command {
	return []command.Command{
		{Name: "sentinel", Arity: -2, Summary: "Tells failover clients of the cluster's nodes.", Subcommands: []command.Command{
			{Name: "get-master-addr-by-name", Arity: 3, Syntax: "name", Summary: "Returns the leader's host and port.", Local: s.inCluster(sentinelAddress)},
			{Name: "master", Arity: 3, Syntax: "name", Summary: "Describes the leader.", Local: s.inCluster(sentinelMaster)},
			{Name: "masters", Arity: 2, Summary: "Describes the leader, as a list of one, or of none.", Local: s.inCluster(sentinelMasters)},
			{Name: "replicas", Arity: 3, Syntax: "name", Summary: "Describes the followers.", Local: s.inCluster(sentinelReplicas)},
			{Name: "slaves", Arity: 3, Syntax: "name", Summary: "The same as REPLICAS.", Local: s.inCluster(sentinelReplicas)},
			{Name: "sentinels", Arity: 3, Syntax: "name", Summary: "Describes the other nodes.", Local: s.inCluster(sentinelSentinels)},
		}},
	}
}

// sentinelTakes reports whether a call is one that clients make of a Sentinel. cmd may be nil.
func sentinelTakes(cmd *command.Command, args [][]byte) bool {
	return cmd != nil && (cmd.AsksSentinel(args) || slices.Contains([]string{"auth", "hello", "ping", "info", "role"}, cmd.FullName))
}

// wantsSentinelMode reports whether a call of INFO comes from StackExchange.Redis's
// connection to a Sentinel, which gives up unless redis_mode is "sentinel". Its
// connections to the data also send SENTINEL and then INFO SERVER, and must be told
// "standalone", but they send CLIENT and CONFIG first.
func (c *conn) wantsSentinelMode(args [][]byte) bool {
	return !c.usedAsServer && c.client.asksSentinel.Load() && len(args) == 2 && command.Is(args[1], "server")
}

// masterName is what clients call every cluster.
const masterName = "tiebreak"

const errNoSuchMaster = command.Error("ERR No such master with that name")

func sentinelAddress(c *command.Context, cluster *core.Cluster, args [][]byte) error {
	leader, known := cluster.Leader()
	if !known || string(args[2]) != masterName {
		c.Out.NullArray()
		return nil
	}
	host, port := hostPort(leader.Client)
	c.Out.Strings(host, strconv.Itoa(port))
	return nil
}

func sentinelMaster(c *command.Context, cluster *core.Cluster, args [][]byte) error {
	leader, known := cluster.Leader()
	if !known || string(args[2]) != masterName {
		return errNoSuchMaster
	}
	describeLeader(c, cluster, leader)
	return nil
}

func sentinelMasters(c *command.Context, cluster *core.Cluster, _ [][]byte) error {
	if leader, known := cluster.Leader(); known {
		c.Out.Array(1)
		describeLeader(c, cluster, leader)
	} else {
		c.Out.Array(0)
	}
	return nil
}

func describeLeader(c *command.Context, cluster *core.Cluster, leader core.Member) {
	voters := slices.DeleteFunc(slices.Clone(cluster.Members), func(m core.Member) bool { return !m.Voter })
	describeNode(c, masterName, leader, "master",
		"role-reported", "master",
		"config-epoch", fmt.Sprint(cluster.Term),
		"num-slaves", fmt.Sprint(len(cluster.Followers())),
		"num-other-sentinels", fmt.Sprint(len(otherNodes(cluster))),
		"quorum", fmt.Sprint(len(voters)/2+1))
}

func sentinelReplicas(c *command.Context, cluster *core.Cluster, args [][]byte) error {
	if string(args[2]) != masterName {
		return errNoSuchMaster
	}
	leader, known := cluster.Leader()
	host, port := hostPort(leader.Client)
	followers := cluster.Followers()
	c.Out.Array(len(followers))
	for _, m := range followers {
		serving := m.Up && !m.Loading
		describeNode(c, m.Client, m, choose(serving, "slave", "s_down,slave"),
			"role-reported", "slave",
			"master-link-status", choose(serving && known, "ok", "err"),
			"master-host", host,
			"master-port", strconv.Itoa(port),
			"slave-repl-offset", fmt.Sprint(m.Applied))
	}
	return nil
}

func sentinelSentinels(c *command.Context, cluster *core.Cluster, args [][]byte) error {
	if string(args[2]) != masterName {
		return errNoSuchMaster
	}
	others := otherNodes(cluster)
	c.Out.Array(len(others))
	for _, m := range others {
		describeNode(c, m.Name, m, choose(m.Up, "sentinel", "s_down,sentinel"))
	}
	return nil
}

func otherNodes(cluster *core.Cluster) []core.Member {
	return slices.DeleteFunc(slices.Clone(cluster.Members), func(m core.Member) bool { return m.Name == cluster.Self.Name || m.Client == "" })
}

func describeNode(c *command.Context, name string, m core.Member, flags string, more ...string) {
	host, port := hostPort(m.Client)
	c.Out.TextMap(append([]string{"name", name, "ip", host, "port", strconv.Itoa(port), "flags", flags}, more...)...)
}
