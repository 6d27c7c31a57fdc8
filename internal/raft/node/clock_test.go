package node

import (
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

const tenYears = 10 * 365 * 24 * time.Hour

// guarded returns three nodes that hold a day's results, and each one's clocks.
func guarded(t *testing.T) (*testCluster, *[3]servertest.Clocks) {
	cl, clocks := newCluster(t, "a", "b", "c"), new([3]servertest.Clocks)
	for i, n := range cl.nodes {
		n.timing = core.Options{Clock: clocks[i].System, Monotonic: clocks[i].Monotonic, MaxClockJump: tenYears / 2, Logger: n.options.Logger}
	}
	cl.start()
	cl.nodes[0].dial().do("LB.CREATE daily BY score DESC PERIOD day RETAIN 30", "LB.WRITE daily ann SET score 1")
	cl.awaitSameData()
	return cl, clocks
}

func (n *testNode) keepsTheDay() {
	n.cluster.Helper()
	c := n.dial()
	c.do("SET k v")
	c.expect("LB.CLOCK", `"2026-03-01T00:0`)
	c.expect("LB.COUNT daily", "1")
}

func TestLeadersClockLeaps(t *testing.T) {
	cl, clocks := guarded(t)
	for i := range clocks {
		clocks[i].Leap(tenYears) // as when they share a wrong time server
	}
	a, b := cl.nodes[0], cl.nodes[1]
	a.keepsTheDay()
	cl.awaitSameData()
	b.elect()
	b.keepsTheDay()

	a.dial().await("LB.CLOCK ACCEPT", "error: READONLY")
	b.dial().do("LB.CLOCK ACCEPT")
	cl.awaitSameData()
	a.elect()
	a.dial().expect("LB.CLOCK", `"2036-`)
}

func TestNodeThatStartedWithAWrongClockLeads(t *testing.T) {
	cl, clocks := guarded(t)
	b := cl.nodes[1]
	b.stop()
	clocks[1].Leap(tenYears)
	b.start()
	cl.awaitCaughtUp()
	b.elect()
	b.keepsTheDay()
}

func TestAllNodesStartWithAWrongClock(t *testing.T) {
	cl, clocks := guarded(t)
	for i, n := range cl.nodes {
		n.crash()
		clocks[i].Leap(tenYears)
	}
	cl.start()
	c := cl.nodes[0].dial()
	c.expect("LB.COUNT daily", "1")
	c.expect("SET k v", "error: ERR writes are refused because the system clock, 2036-")
	c.do("LB.CLOCK ACCEPT", "SET k v")
}
