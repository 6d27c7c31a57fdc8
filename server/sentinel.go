package server

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// Every node answers as a Redis Sentinel that watches its own group would, which
// is how failover clients find the leader.
var sentinelCommands = []command{
	{name: "sentinel", arity: -2, summary: "Tells failover clients of the group's nodes.", subcommands: []command{
		{name: "get-master-addr-by-name", arity: 3, syntax: "name", summary: "Returns the leader's host and port.", local: inGroup(sentinelAddress)},
		{name: "master", arity: 3, syntax: "name", summary: "Describes the leader.", local: inGroup(sentinelMaster)},
		{name: "masters", arity: 2, summary: "Describes the leader, as a list of one, or of none.", local: inGroup(sentinelMasters)},
		{name: "replicas", arity: 3, syntax: "name", summary: "Describes the followers.", local: inGroup(sentinelReplicas)},
		{name: "slaves", arity: 3, syntax: "name", summary: "The same as REPLICAS.", local: inGroup(sentinelReplicas)},
		{name: "sentinels", arity: 3, syntax: "name", summary: "Describes the other nodes.", local: inGroup(sentinelSentinels)},
	}},
}

// masterName is what clients call every group.
const masterName = "tiebreak"

const errNoSuchMaster = replyError("ERR No such master with that name")

func sentinelAddress(c *conn, g *core.Cluster, args [][]byte) error {
	leader, known := g.Leader()
	if !known || string(args[2]) != masterName {
		c.out.NullArray()
		return nil
	}
	host, port := hostPort(leader.Client)
	c.out.Strings(host, strconv.Itoa(port))
	return nil
}

func sentinelMaster(c *conn, g *core.Cluster, args [][]byte) error {
	leader, known := g.Leader()
	if !known || string(args[2]) != masterName {
		return errNoSuchMaster
	}
	c.describeLeader(g, leader)
	return nil
}

func sentinelMasters(c *conn, g *core.Cluster, _ [][]byte) error {
	if leader, known := g.Leader(); known {
		c.out.Array(1)
		c.describeLeader(g, leader)
	} else {
		c.out.Array(0)
	}
	return nil
}

func (c *conn) describeLeader(g *core.Cluster, leader core.Member) {
	voters := slices.DeleteFunc(slices.Clone(g.Members), func(m core.Member) bool { return !m.Voter })
	c.describeNode(masterName, leader, "master",
		"role-reported", "master",
		"config-epoch", fmt.Sprint(g.Term),
		"num-slaves", fmt.Sprint(len(g.Followers())),
		"num-other-sentinels", fmt.Sprint(len(otherNodes(g))),
		"quorum", fmt.Sprint(len(voters)/2+1))
}

func sentinelReplicas(c *conn, g *core.Cluster, args [][]byte) error {
	if string(args[2]) != masterName {
		return errNoSuchMaster
	}
	leader, known := g.Leader()
	host, port := hostPort(leader.Client)
	followers := g.Followers()
	c.out.Array(len(followers))
	for _, m := range followers {
		serving := m.Up && !m.Loading
		c.describeNode(m.Client, m, choose(serving, "slave", "s_down,slave"),
			"role-reported", "slave",
			"master-link-status", choose(serving && known, "ok", "err"),
			"master-host", host,
			"master-port", strconv.Itoa(port),
			"slave-repl-offset", fmt.Sprint(m.Applied))
	}
	return nil
}

func sentinelSentinels(c *conn, g *core.Cluster, args [][]byte) error {
	if string(args[2]) != masterName {
		return errNoSuchMaster
	}
	others := otherNodes(g)
	c.out.Array(len(others))
	for _, m := range others {
		c.describeNode(m.Name, m, choose(m.Up, "sentinel", "s_down,sentinel"))
	}
	return nil
}

func otherNodes(g *core.Cluster) []core.Member {
	return slices.DeleteFunc(slices.Clone(g.Members), func(m core.Member) bool { return m.Name == g.Self.Name || m.Client == "" })
}

func (c *conn) describeNode(name string, m core.Member, flags string, more ...string) {
	host, port := hostPort(m.Client)
	c.textFields(append([]string{"name", name, "ip", host, "port", strconv.Itoa(port), "flags", flags}, more...)...)
}
