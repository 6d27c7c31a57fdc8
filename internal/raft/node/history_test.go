package node

import (
	"errors"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

func TestHistoryIsLinearizableUnderPartitionsAndRestarts(t *testing.T) {
	cl := newCluster(t, "a", "b", "c").electing()
	for _, n := range cl.nodes {
		n.options.SaveAfter = 1 // so that those who fall behind need a snapshot
	}
	cl.start()
	var h clustertest.History
	stop := h.Run(t, cl.nodes[0].addr, cl.nodes[1].addr, cl.nodes[2].addr)
	follower := func() *testNode {
		if cl.leader() == cl.nodes[0] {
			return cl.nodes[1]
		}
		return cl.nodes[0]
	}
	partition := func(n *testNode) {
		cl.isolate(n)
		h.AwaitWrites(t, 50)
		cl.heal()
	}
	restart := func(n *testNode, down func(*testNode)) {
		down(n)
		h.AwaitWrites(t, 50)
		n.start()
	}
	for _, fault := range []func(){
		func() { partition(cl.leader()) },
		func() { restart(cl.leader(), (*testNode).crash) },
		func() { partition(follower()) },
		func() { restart(cl.leader(), (*testNode).stop) },
		func() { partition(cl.leader()) },
		func() { restart(cl.leader(), (*testNode).wipe) },
	} {
		h.AwaitWrites(t, 50)
		fault()
	}
	h.AwaitWrites(t, 50)
	stop()
	cl.awaitSameData()
	if !h.Linearizable(t) {
		t.Error("the history is not linearizable")
	}
}

// The check must be able to fail, and does if a follower's answer counts.
func TestHistoryIsNotLinearizableIfAFollowerAnswersAsTheLeader(t *testing.T) {
	cl, a, b, _ := formed(t)
	var h clustertest.History
	leader, err := h.ConnectToLeader(t.Context(), a.addr())
	must(t, err)
	_, err = h.ConnectToLeader(t.Context(), b.addr())
	wantError(t, err, "does not lead")
	impostor, err := h.Connect(t.Context(), b.addr())
	must(t, err)

	cl.isolate(b)
	must(t, errors.Join(leader.Swap("x"), leader.StartRead("x")()))
	if !h.Linearizable(t) {
		t.Fatal("the leader's own history is not linearizable")
	}
	must(t, impostor.StartRead("x")())
	if h.Linearizable(t) {
		t.Error("the check accepts a follower's stale read")
	}
}
