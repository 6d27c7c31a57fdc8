package node

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// awaitLevel waits until the data and the directory of each running node are at a level.
func (cl *testCluster) awaitLevel(want wire.Level) {
	cl.Helper()
	cl.eventually(func() error {
		for _, n := range cl.running() {
			if n.db.Level() != want || n.dir.Level() != want {
				return fmt.Errorf("%s has data at level %d, in a directory at level %d", n.name, n.db.Level(), n.dir.Level())
			}
		}
		return nil
	})
}

func TestNewClusterStartsAtTheNewestLevel(t *testing.T) {
	cl := newCluster(t, "a")
	a := cl.nodes[0]
	a.start() // It has yet to lead, and so to log anything.
	cl.awaitLevel(wire.Newest)
}

func TestLevelRisesOnceEveryMemberSaysThatItCan(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	a, b, c := cl.nodes[0], cl.nodes[1], cl.nodes[2]
	b.options.KeepFormat = true
	cl.start()
	expectHeld := func(why string) {
		t.Helper()
		cl.eventually(func() error {
			if got := a.WhyLevelHeld(); got != why {
				return errors.New(got)
			}
			return nil
		})
		time.Sleep(2 * pollInterval) // for the leader to raise the level, if it would
		wantError(t, a.db.LevelError(), why)
		a.dial().do("INCR n")
		cl.awaitLevel(wire.Level1)
	}
	expectHeld("the node b runs with --keep-format: restart it without")

	c.stop() // Its last report said that it could.
	b.stop()
	b.options.KeepFormat = false
	b.start()
	expectHeld("the node c does not answer: start it on this release, or remove it")

	c.start()
	cl.awaitLevel(wire.Newest)

	// The flag holds a level, and does not keep a node from one that its cluster has.
	c.wipe()
	c.options.KeepFormat = true
	c.start()
	cl.awaitSameData()
	cl.awaitLevel(wire.Newest)
}

func TestClusterIsNotFoundedOnDataThatANodeCannotRead(t *testing.T) {
	cl := newCluster(t, "a", "b")
	a := cl.nodes[0]
	a.start()
	a.db.Apply(&core.Batch{Level: wire.Newest})
	firstRelease := report{Name: "b", Empty: true}
	wantError(t, a.chooseFirstLevel([]report{a.report(), firstRelease}), "the node b runs an older release")
}
