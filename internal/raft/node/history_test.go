package node

import (
	"errors"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

func TestHistoryIsLinearizableUnderPartitionsAndRestarts(t *testing.T) {
	g := newGroup(t, "a", "b", "c").electing()
	for _, n := range g.nodes {
		n.options.SaveAfter = 1 // so that those who fall behind need a snapshot
	}
	g.start()
	var h clustertest.History
	stop := h.Run(t, g.nodes[0].addr, g.nodes[1].addr, g.nodes[2].addr)
	follower := func() *testNode {
		if g.leader() == g.nodes[0] {
			return g.nodes[1]
		}
		return g.nodes[0]
	}
	partition := func(n *testNode) {
		g.isolate(n)
		h.AwaitWrites(t, 50)
		g.heal()
	}
	restart := func(n *testNode, down func(*testNode)) {
		down(n)
		h.AwaitWrites(t, 50)
		n.start()
	}
	for _, fault := range []func(){
		func() { partition(g.leader()) },
		func() { restart(g.leader(), (*testNode).crash) },
		func() { partition(follower()) },
		func() { restart(g.leader(), (*testNode).stop) },
		func() { partition(g.leader()) },
		func() { restart(g.leader(), (*testNode).wipe) },
	} {
		h.AwaitWrites(t, 50)
		fault()
	}
	h.AwaitWrites(t, 50)
	stop()
	g.agree()
	if !h.Linearizable(t) {
		t.Error("the history is not linearizable")
	}
}

// The check must be able to fail, and does if a follower's answer counts.
func TestHistoryIsNotLinearizableIfAFollowerAnswersAsTheLeader(t *testing.T) {
	g, a, b, _ := formed(t)
	var h clustertest.History
	leader, err := h.ConnectToLeader(t.Context(), a.addr())
	must(t, err)
	_, err = h.ConnectToLeader(t.Context(), b.addr())
	wantError(t, err, "does not lead")
	impostor, err := h.Connect(t.Context(), b.addr())
	must(t, err)

	g.isolate(b)
	must(t, errors.Join(leader.Swap("x"), leader.StartRead("x")()))
	if !h.Linearizable(t) {
		t.Fatal("the leader's own history is not linearizable")
	}
	must(t, impostor.StartRead("x")())
	if h.Linearizable(t) {
		t.Error("the check accepts a follower's stale read")
	}
}
