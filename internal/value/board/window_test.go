package board

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// The model's boards are too small for a skip list. Check compares each row of a window,
// which writes and the ends of days only adjust, with what all its periods give.
func TestLargeWindowsFollowTheirPeriods(t *testing.T) {
	f := newFixture(t, "BY n DESC BY top DESC FIELD low FLOAT FIELD note TEXT FIELD nick TEXT GROUP land PROFILE nick LET twice 2*low2 "+
		"FIELD low2 INT COMBINE top MAX COMBINE low MIN COMBINE low2 LAST QUALIFY top 2 RANKS DENSE 1 TEAMS 1 "+
		"PERIOD last 3 day PERIOD day PERIOD last 9 day RETAIN 8 GRACE 200000")
	random := rand.New(rand.NewPCG(1, 2))
	fields := names("n", "top", "low", "low2", "note", "nick", "land")
	for range 25 {
		for range 1 << random.IntN(11) {
			member := fmt.Sprint(random.IntN(400))
			update := Update{Set, fields[random.IntN(len(fields))], fmt.Append(nil, random.IntN(9)-2)}
			if random.IntN(8) == 0 {
				update.Verb = Unset
			}
			w := Write{Member: []byte(member), Updates: []Update{update}}
			switch random.IntN(20) {
			case 0:
				f.Delete(names(member))
			case 1:
				f.hide(member, random.IntN(3) == 0)
			case 2, 3:
				f.join(fmt.Sprint("team", random.IntN(100)), member)
			case 4:
				_, err := f.Amend(&Amendment{Period: fmt.Append(nil, "day:-", random.Int64N(min(f.now/day, 8)+1)), Write: w}, f.now, new(Change))
				f.must(err)
			default:
				w.HasAt, w.At = string(update.Field) != "nick", max(f.now-random.Int64N(3)*day, 0)
				_, err := f.Write(&w, f.now, new(Change))
				f.must(err)
			}
		}
		f.must(f.Check())
		f.passDays(1+random.Int64N(5)/4, wire.Level2)
	}
	f.passDays(9, wire.Level2)
	f.tidy()
	if n := f.series[2].rows.members.Size(); n > 0 {
		t.Errorf("all its days have left the window, and it has %d rows", n)
	}
}

func TestAWriteLooksAtNoOtherPeriodOfAWindow(t *testing.T) {
	f := newFixture(t, "BY n DESC FIELD top INT FIELD note TEXT COMBINE top MAX PERIOD last 3 day PERIOD day")
	f.set("ann", "n", 5)
	f.passDays(1, wire.Level2)
	f.series[1].closed.Items[0].members = nil // A write that looked here would lose the 5.
	f.set("ann", "n", 2)
	f.set("ann", "top", 1)
	f.set("ann", "note", "x")
	f.set("ann", "n", 1)
	f.expect(Query{}, "ann::6")
	if f.Check() == nil {
		t.Error("Check accepts a window that differs from its periods")
	}
}

func TestOnlyTheRowsThatLeaveAWindowCountAsWork(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD last 3 day PERIOD day")
	for today, rows := range []int{100, 20, 3} {
		f.passDays(int64(min(today, 1)), wire.Level2)
		for i := range rows {
			f.set(fmt.Sprint(i), "n", math.MaxInt64)
		}
	}
	for days, want := range map[int64]int{0: 0, 1: 100, 2: 120, 3: 0, 36_500: 0} {
		if got := f.EndCost(f.now + days*day); got != want {
			t.Errorf("%d days cost %d rows, want %d", days, got, want)
		}
	}
}

func TestAFrozenBoardKeepsItsWindow(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD last 2 day PERIOD day")
	for i := range 300 {
		f.set(fmt.Sprint(i), "n", i)
	}
	f.passDays(1, wire.Level2)
	var reader paged.Reader
	f.epochs.Freeze(&reader, f.Board)
	defer reader.Release()
	frozen := f.Board
	f.Board = f.Fork()
	f.set("7", "n", 1000)
	f.passDays(1, wire.Level2)
	f.expect(Query{}, "7::1000")
	f.must(frozen.Check())
	if n := frozen.series[0].rows.members.Len(table.All); n != 300 {
		t.Errorf("the frozen window has %d rows, want 300", n)
	}
}

// A run of idle periods under CARRY is stored once, and counts once for each of them.
func TestANewWindowCountsEachCarriedPeriod(t *testing.T) {
	f := newFixture(t, "BY n DESC CARRY BY kept DESC PERIOD day")
	f.set("ann", "kept", 10)
	f.passDays(20, wire.Level2)
	altered, err := f.Alter(define(t, "BY kept DESC FIELD n INT PERIOD last 5 day PERIOD day"), period.UTC, f.now)
	f.must(err)
	f.Board = altered
	f.expect(Query{}, "ann::50")
	f.passDays(2, wire.Level2)
	f.expect(Query{}, "ann::30")
}
