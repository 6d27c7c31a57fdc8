package failover

import (
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

// killedLeaders also shows that go-redis's Sentinel client follows a failover.
func (p program) killedLeaders(t *testing.T) {
	cl := clustertest.Start(t, string(p))
	tally := cl.StartTally()
	for range 4 {
		tally.AwaitWrites(200)
		leader := cl.Leader()
		leader.Kill()
		killed := time.Now()
		tally.AwaitWrites(clustertest.TallyWriters + 1) // more than can have been under way
		pause := time.Since(killed)
		t.Logf("writes resumed %v after %s was killed", pause.Round(time.Millisecond), leader.Name)
		if pause > 5*time.Second {
			t.Error("that is more than 5 seconds")
		}
		leader.Restart()
		cl.AwaitCaughtUp()
	}
	before := tally.Check()

	for _, n := range cl.Nodes {
		n.Kill()
	}
	for _, n := range cl.Nodes {
		n.Restart()
	}
	if after := tally.Check(); after != before {
		t.Errorf("a restart of all nodes changed the board from %s to %s", before, after)
	}
}
