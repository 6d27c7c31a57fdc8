package bench

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// nodeEntries returns "NAME=ADDR" for n nodes, each with a free loopback port.
func nodeEntries(b *testing.B, n int) (entries []string) {
	for i := range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(b, err)
		defer func() { _ = listener.Close() }() // only at the end, so that the ports differ
		entries = append(entries, "node"+strconv.Itoa(i)+"="+listener.Addr().String())
	}
	return entries
}

func startNode(b *testing.B, entry string, group []string) (name string, node *server) {
	name, _, _ = strings.Cut(entry, "=")
	return name, startTiebreak(b, anyCore, "--dir", b.TempDir(), "--node", name, "--cluster", strings.Join(group, ","))
}

// answers reports whether a command gets a reply with that text.
func (s *server) answers(b *testing.B, text string, command ...string) bool {
	c := servertest.Dial(b, s.addr)
	defer func() { _ = c.Conn.Close() }()
	return c.Do(command...).Text == text
}

// BenchmarkCluster compares three nodes with one durable node, by the wall clock.
// Nothing is pinned, since the nodes and the load may outnumber the cores.
func BenchmarkCluster(b *testing.B) {
	takesLong(b)
	entries := nodeEntries(b, 3+*rounds)
	group, newcomers := entries[:3], entries[3:]
	var nodes []*server
	for _, entry := range group {
		_, node := startNode(b, entry, group)
		nodes = append(nodes, node)
	}
	leading := -1
	await(b, "a leader", func() bool {
		time.Sleep(50 * time.Millisecond)
		leading = slices.IndexFunc(nodes, func(s *server) bool { return s.answers(b, "OK", "FLUSHALL") })
		return leading >= 0
	})
	leader, set := nodes[leading], sortedSet(*members)
	set.fill(b, leader)
	rest := func() {
		for _, node := range nodes {
			node.awaitIdle(b)
		}
	}

	b.Run("CatchUp", func(b *testing.B) {
		compare(b, "ms", contender{tiebreak, func() float64 {
			rest()
			entry := newcomers[0]
			newcomers = newcomers[1:]
			name, node := startNode(b, entry, append([]string{entry}, group...))
			defer node.stop()
			began := time.Now()
			run(b, anyCore.command(binary(b), "cluster", "add", entry, "--server", leader.addr))
			await(b, "the new node", func() bool { return node.answers(b, strconv.Itoa(set.size), "ZCARD", set.key) })
			took := time.Since(began)
			set.check(b, node)
			run(b, anyCore.command(binary(b), "cluster", "remove", name, "--server", leader.addr))
			return milliseconds(took)
		}})
	})

	b.Run("Write", func(b *testing.B) {
		alone := startTiebreak(b, anyCore, "--dir", b.TempDir())
		set.fill(b, alone)
		alone.awaitSaved(b)
		rest()
		writes := set.updates()
		writes.where = anyCore
		compare(b, "ns/op", contender{tiebreak, func() float64 {
			defer rest()
			return writes.on(b, leader).wall
		}}, writes.wallContender(b, "one", alone))
		top := leader.do(b, set.topCommand()...).JSON()
		for _, node := range nodes {
			node.expect(b, top, set.topCommand()...)
		}
	})
}
