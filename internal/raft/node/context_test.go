package node

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// impatient returns the node's DB with a context that soon ends.
func impatient(t *testing.T, n *testNode) *engine.DB {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	t.Cleanup(cancel)
	return (*engine.DB)(n.db).WithContext(ctx)
}

func TestAContextEndsTheWaitForAMajority(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	a, b, c := cl.nodes[0], cl.nodes[1], cl.nodes[2]
	diskB, diskC := b.useFaultyDisk(), c.useFaultyDisk()
	cl.start()
	a.dial().do("LB.CREATE arena BY score DESC")
	cl.awaitCaughtUp()

	// The first write has been sent and the second is queued. Each uses the memory of the one before.
	releaseB, releaseC := cl.hang(diskB, ""), cl.hang(diskC, "")
	for score, member := range []string{"ann", "bob"} {
		_, err := impatient(t, a).Board("arena").Write(member, engine.Add("score", score+1))
		if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, core.ErrUncertain) {
			t.Errorf("a write that no follower stores: %v", err)
		}
	}
	releaseB()
	releaseC()
	a.dial().await("LB.TOP arena 9", `[[1,"bob","2"],[2,"ann","1"]]`)
	cl.awaitSameData()

	b.crash()
	c.crash()
	if _, err := impatient(t, a).Board("arena").Top(1); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a read that no follower confirms: %v", err)
	}
}
