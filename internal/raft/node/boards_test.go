package node

import (
	"fmt"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// playDay moves the clock to a day since 1970, and uses every kind of write to a board.
func (c testClient) playDay(day int) {
	c.tb.Helper()
	midnight, ties := int64(day)*(24*time.Hour).Milliseconds(), []string{"FIRST", "MEMBER", "LAST"}[day%3]
	player := func(n int) string { return fmt.Sprint("player", (day+n)%5) }
	c.do(fmt.Sprint("LB.CLOCK ", midnight),
		"LB.TEMPLATE SET club: LET points 3*won BY points DESC TEAMS 1 GROUP land PROFILE land "+
			"PERIOD day PERIOD last 3 day PERIOD round GRACE 3600 RETAIN 4",
		"LB.JOIN club:1 red "+player(0),
		fmt.Sprint("LB.MWRITE ID match", day, " ROW club:1 ", player(0), " ADD won 1 SET land DE ROW club:1 ", player(1), " ADD won 1 SET land FR ",
			"ROW club:2 ", player(2), " ADD won 2"),
		fmt.Sprint("LB.WRITE club:1 ", player(2), " ADD won 2 AT ", midnight-1),
		fmt.Sprint("LB.AMEND club:1 day:-2 ", player(3), " ADD won 1 ID appeal", day),
		"LB.AMEND club:1 day:-2 "+player(4)+" HIDE",
		"LB.AMEND club:1 day:-1 red ADD points -1 TEAMS",
		"LB.NEXT club:1 R"+fmt.Sprint(day-2),
		"LB.ALTER club:2 LET points 3*won BY points DESC GROUP league SIZE 2 PERIOD day TIES "+ties+" FORCE",
		fmt.Sprint("LB.ERASE ", player(4), " AS gone", day))
	c.expect("LB.MWRITE ROW club:1 ann ADD won 1 ROW club:2 ann EXPECT won 9 ADD won 1", "CONFLICT", "row 2")
}

func TestBoardsAreTheSameOnEveryNodeWhereverItLoadedThem(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	for _, n := range cl.nodes {
		n.timing.Clock, n.serving.ManualClock = func() time.Time { return time.Unix(0, 0) }, true
	}
	a, b, c := cl.nodes[0], cl.nodes[1], cl.nodes[2]
	a.timing.Builds = state.BuildPolicy{Rows: 1} // The others build in place.
	cl.start()
	leader := a.dial()
	leader.playDay(3)
	leader.playDay(4)
	cl.awaitSameData()

	b.stop() // It starts from its own snapshot,
	b.start()
	leader.playDay(5)
	c.wipe() // and c from the leader's.
	leader.playDay(6)
	leader.do("SAVE", "SAVE")
	leader.playDay(7)
	c.start()
	cl.awaitSameData()
	if got, want := c.dir.SnapshotIndex(), a.dir.SnapshotIndex(); got != want {
		t.Errorf("the follower has a snapshot up to %d, and the leader up to %d", got, want)
	}

	c.elect()
	c.dial().playDay(8)
	cl.awaitSameData()
	cl.awaitSameChecksums()
	// Windows are not saved, so equal snapshots say nothing of them.
	for _, read := range []string{"LB.TOP club:1 -1 PERIOD last3 WITHTEAM", "LB.TOP club:1 -1 PERIOD last3 TEAMS"} {
		want := a.dial().ask(read)
		b.dial().expect(read, "="+want, `"red"`)
		c.dial().expect(read, "="+want)
	}
}
