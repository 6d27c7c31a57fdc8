package node

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// corrupt changes a key behind the log's back, as a bug or bad memory would.
func (n *testNode) corrupt(key, value string) {
	n.db.Apply(&core.Batch{Steps: []core.Step{{}}, Observer: corruption{key, value}})
}

type corruption struct{ key, value string }

func (c corruption) Observe(_ int, space *state.Space, _ error) {
	found := space.Find([]byte(c.key))
	found.Put(state.String(c.value))
}

func (n *testNode) awaitHalt() {
	n.cluster.Helper()
	n.cluster.eventually(func() error {
		select {
		case <-n.Halted():
			return nil
		default:
			return fmt.Errorf("%s has not halted", n.name)
		}
	})
}

func TestNodeWhoseOutcomeDiffersFromTheMajoritysHalts(t *testing.T) {
	for i, role := range []string{"leader", "follower"} {
		t.Run(role, func(t *testing.T) {
			cl, a, _, c := formed(t)
			wrong := cl.nodes[i]
			a.dial().do("SET n 1")
			cl.awaitCaughtUp()
			wrong.corrupt("n", "41")
			saved := wrong.dir.SnapshotIndex()
			_, _ = a.dial().Conn.Write([]byte("INCR n\r\n")) // The leader may halt before it replies.
			wrong.awaitHalt()
			_, err := wrong.db.ReadSnapshot()
			wantError(t, err, "differs from that of a majority")
			wantError(t, wrong.db.Close(), "empty its directory, "+wrong.path)
			if wrong.dir.SnapshotIndex() != saved {
				t.Error("the node has saved its wrong data")
			}

			wrong.wipe()
			c.elect()
			wrong.start()
			cl.awaitSameData()
			wrong.dial().expect("GET n", `="2"`)
		})
	}
}

func TestNoNodeHaltsIfNoMajorityAgrees(t *testing.T) {
	cl, a, b, c := formed(t)
	b.corrupt("n", "10")
	c.corrupt("n", "20")
	a.dial().do("INCR n")
	cl.eventually(func() error {
		for _, n := range cl.nodes {
			n.checksums.mu.Lock()
			defer n.checksums.mu.Unlock()
			for _, other := range cl.nodes {
				if other != n && !n.checksums.members[other.self.id()].differs {
					return errors.New("a difference has not been seen")
				}
			}
		}
		return nil
	})
	time.Sleep(3 * pollInterval)
	for _, n := range cl.nodes {
		must(t, n.failure())
	}
}

func TestChecksumDoesNotDependOnWhereANodeLoadedItsData(t *testing.T) {
	cl, a, b, c := formed(t)
	leader := a.dial()
	leader.do("LB.CREATE arena BY score DESC")
	write := func() {
		leader.do("LB.WRITE arena ann ADD score 1 ID once", "ZINCRBY set 0.1 ann", "SET brief 1 PX 1", "INCR n")
		leader.expect("INCR set", "WRONGTYPE")
	}
	write()
	b.stop() // It starts from its own snapshot,
	b.start()
	write()
	c.wipe() // and c from the leader's.
	leader.do("SAVE")
	write()
	c.start()
	write()
	cl.awaitSameData()
	cl.awaitSameChecksums()
}

// awaitSameChecksums waits until each node knows that the others have its latest checksum.
func (cl *testCluster) awaitSameChecksums() {
	cl.Helper()
	cl.eventually(func() error {
		for _, n := range cl.nodes {
			if r := n.report().Checksums; r.Agreed != r.Last || r.Last.Checksum == 0 {
				return fmt.Errorf("%s reports %+v", n.name, r)
			}
		}
		return nil
	})
}

func TestNodeThatIsAlwaysBehindStillCompares(t *testing.T) {
	c := checksums{members: map[raft.ServerID]comparison{}}
	for index := uint64(1); index < 10; index++ {
		c.add(checkedEntry{index, 1})
		ahead := checkedEntry{index + 3, 2}
		if _, fromMajority := c.compare("a", checksumReport{Last: ahead, Agreed: ahead}); fromMajority > 0 {
			return
		}
	}
	t.Error("the difference was never seen")
}

func TestForgottenEntryAndFirstReleaseAreNoDifference(t *testing.T) {
	c := checksums{members: map[raft.ServerID]comparison{}}
	old := checkedEntry{5, 1}
	c.add(old)
	c.add(checkedEntry{5 + keptChecksums, 2})
	for _, r := range []checksumReport{{Last: old, Agreed: old}, {}} {
		if fromMember, fromMajority := c.compare("a", r); fromMember > 0 || fromMajority > 0 {
			t.Errorf("%+v was taken for a difference", r)
		}
	}
}
