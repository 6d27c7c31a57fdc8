package board

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// What boards reply is tested against a model, in package test. The tests here are
// of what no reply shows.

const day = 24 * 60 * 60 * 1000

type fixture struct {
	*testing.T
	*Board
	now int64
}

func define(t *testing.T, clauses string) *boarddef.Definition {
	t.Helper()
	d, _, err := boarddef.Parse(bytes.Fields([]byte(clauses)))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func newFixture(t *testing.T, clauses string) *fixture {
	return &fixture{T: t, Board: New(define(t, clauses), period.UTC, 0)}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) set(member, field string, value any) {
	f.Helper()
	w := Write{Member: []byte(member), Updates: []Update{{Set, []byte(field), fmt.Append(nil, value)}}}
	_, err := f.Write(&w, f.now, new(Change))
	f.must(err)
}

func names(members ...string) (names [][]byte) {
	for _, member := range members {
		names = append(names, []byte(member))
	}
	return names
}

func (f *fixture) join(team string, members ...string) {
	f.Helper()
	_, err := f.Join([]byte(team), names(members...))
	f.must(err)
}

func (f *fixture) hide(member string, hidden bool) {
	f.Helper()
	_, err := f.SetHidden(names(member), hidden)
	f.must(err)
}

func (f *fixture) passDays(n int64, level wire.Level) {
	f.Helper()
	f.now += n * day
	f.EndPeriods(f.now, level)
	f.must(f.Check())
}

func (f *fixture) tidy() {
	f.Helper()
	for f.NextTidy() <= f.now {
		f.Tidy(f.now, 128)
	}
	f.must(f.Check())
}

func (f *fixture) saved(level wire.Level) []byte {
	var stored bytes.Buffer
	e := wire.NewEncoder(&stored)
	e.Codec().CodeLevel(&level)
	e.Int(0)
	f.Save(e)
	f.must(e.Flush())
	return stored.Bytes()
}

func (f *fixture) reload(level wire.Level) {
	f.Helper()
	d := wire.NewDecoder(bytes.NewReader(f.saved(level)))
	d.Codec().CodeLevel(&level)
	d.Int()
	f.Board = Load(d, func(string) *period.Zone { return period.UTC }, f.now)
	f.must(d.Finish())
	f.must(f.Verify())
}

// expect compares all the rows of a view, each as its name, its team and its first value.
func (f *fixture) expect(q Query, want string) {
	f.Helper()
	var v View
	f.must(v.Open(f.Board, q))
	var rows []string
	for row := range v.Walk(0, v.Len()) {
		rows = append(rows, fmt.Sprintf("%s:%s:%d", row.Member, row.Team, row.words[0]))
	}
	if got := strings.Join(rows, " "); got != want {
		f.Errorf("the view has %q, want %q", got, want)
	}
}

var yesterday = []byte("day:-1")

func TestNamesGoWithTheirLastRow(t *testing.T) {
	const daily = 3000 // so that a sweep takes several steps
	f := newFixture(t, "BY n DESC PERIOD day RETAIN 1 TEAMS 1")
	f.hide("marked", true)
	for d := range 5 {
		for i := range daily {
			member := fmt.Sprint(d, "-", i)
			f.set(member, "n", i)
			f.join("team of "+member, member) // the row has it, and the table of teams does not
		}
		f.passDays(1, wire.Newest)
		for i := range daily {
			_, err := f.Leave(names(fmt.Sprint(d, "-", i)))
			f.must(err)
		}
		f.passDays(0, wire.Newest)
		f.tidy()
		if members, teams := f.members.Len(), f.groups.Len(); members != daily+1 || teams != daily {
			t.Fatalf("after day %d the rosters have %d members and %d teams", d, members, teams)
		}
	}
	f.expect(Query{Period: yesterday, Team: []byte("team of 4-7"), WithTeam: true}, "4-7:team of 4-7:7")
	f.hide("marked", false)
	f.passDays(1, wire.Newest)
	f.tidy()
	if got := f.Memory(); got > 1000 || f.NextTidy() != math.MaxInt64 {
		t.Errorf("with no rows the board takes %d bytes, and tidies at %d", got, f.NextTidy())
	}
}

func TestNamesThatMissTheCapDoNotPileUp(t *testing.T) {
	f := newFixture(t, "BY n ASC CAP 100 PERIOD day PERIOD all")
	for i := range 5000 {
		f.set(fmt.Sprint("m", i), "n", i)
	}
	f.must(f.Check())
	if got := f.members.Len(); got > 120 {
		t.Errorf("the roster has %d names for 100 rows", got)
	}
}

func TestAnUnsweptNameDoesNotShow(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD day")
	for i := range 100 {
		f.set(fmt.Sprint("m", i), "n", -i)
	}
	f.set("ghost", "n", 1)
	f.Delete(names("ghost"))
	if f.members.Len() != 101 || f.Knows([]byte("ghost")) || bytes.Contains(f.saved(wire.Newest), []byte("ghost")) {
		t.Fatalf("the roster has %d names, or the unused one shows", f.members.Len())
	}
	f.Erase([]byte("m0"), []byte("ghost"), f.now)
	f.must(f.Check())
	var v View
	f.must(v.Open(f.Board, Query{}))
	if row := v.Find([]byte("ghost")); row == nil || row.Rank != 1 || row.words[0] != 0 {
		t.Errorf("the alias has the row %+v", row)
	}
}

func TestTeamsKeepTheirMembersAndCursorsWhenLoadingRenumbersThem(t *testing.T) {
	f := newFixture(t, "BY n DESC TEAMS 1")
	f.join("gone", "ann")
	f.join("blue", "cy")
	f.join("red", "ann", "bob")
	if f.groups.Len() != 2 {
		t.Fatalf("there are %d teams, so no number is vacant", f.groups.Len())
	}
	for i, member := range []string{"cy", "bob", "ann"} {
		f.set(member, "n", i)
	}
	var v View
	red := Query{Team: []byte("red")}
	_, _, cursor, err := v.OpenPage(f.Board, red, []byte(NoCursor), 1)
	f.must(err)
	f.reload(wire.Newest)
	f.expect(Query{WithTeam: true}, "ann:red:2 bob:red:1 cy:blue:0")
	f.Delete(names("ann"))
	from, to, _, err := v.OpenPage(f.Board, red, []byte(cursor), 5)
	if err != nil || from != 0 || to != 1 {
		t.Errorf("the next page is from %d to %d (%v), want bob's row", from, to, err)
	}
}

func TestClosedPeriodsKeepUnrankedRowsFromTheSecondLevel(t *testing.T) {
	for level := wire.Level1; level <= wire.Newest; level++ {
		f := newFixture(t, "BY n DESC PERIOD day")
		f.set("eve", "n", 9)
		f.hide("eve", true)
		f.passDays(1, level)
		f.hide("eve", false)
		f.reload(level)
		f.expect(Query{Period: yesterday}, "")
		if got := f.Knows([]byte("eve")); got != (level >= wire.Level2) {
			t.Errorf("at level %d, Knows() = %t", level, got)
		}
	}
}

func TestIdlePeriodsShareTheirRowsUnlessTheLevelRisesBetweenThem(t *testing.T) {
	f := newFixture(t, "BY n DESC CARRY PERIOD day")
	f.set("ann", "n", 1)
	f.set("eve", "n", 9)
	f.hide("eve", true)
	var sizes []int
	for _, level := range []wire.Level{1, 1, 1, 2, 2, 2} {
		f.passDays(100, level)
		f.reload(level)
		f.expect(Query{Period: yesterday}, "ann::0")
	}
	for _, s := range f.series[0].closed.Items {
		sizes = append(sizes, s.members.Size())
	}
	if want := []int{1, 1, 2}; !slices.Equal(sizes, want) {
		t.Errorf("the spans have %v rows, want %v", sizes, want)
	}
}

func TestAClosedPeriodKeepsItsOwnDefinition(t *testing.T) {
	f := newFixture(t, "BY n DESC PERIOD day")
	f.set("ann", "n", 1)
	f.set("bob", "n", 2)
	f.passDays(1, wire.Newest)
	f.schema = schemaOf(define(t, "BY n ASC BY m ASC PERIOD day TEAMS 1"))
	f.series[0].rows.schema = f.schema
	f.join("red", "ann")
	f.set("ann", "n", 1)
	f.set("bob", "n", 2)
	f.reload(wire.Newest)
	f.expect(Query{WithTeam: true}, "ann:red:1 bob::2")
	f.expect(Query{Period: yesterday, WithTeam: true}, "bob::2 ann::1")
	f.expect(Query{Period: yesterday, Teams: true}, "")
	f.expect(Query{Period: yesterday, Team: []byte("red")}, "")
}

func TestStampChangesWithTheTop(t *testing.T) {
	for _, periods := range []string{"all", "day"} {
		f := newFixture(t, "BY n ASC FIELD note TEXT FIELD other INT PERIOD "+periods)
		for i := range 2000 {
			f.set(fmt.Sprint("m", i), "n", i)
		}
		for _, step := range []struct {
			name    string
			do      func()
			changes bool
		}{
			{"a write far below", func() { f.set("m1000", "n", 1500) }, false},
			{"a field that is no term", func() { f.set("m5", "other", 1) }, true},
			{"a text", func() { f.set("m5", "note", "a") }, true},
			{"another text", func() { f.set("m5", "note", "b") }, true},
			{"an alias", func() { f.Erase([]byte("m6"), []byte("x"), 0) }, true},
			{"a row from below", func() { f.set("m1900", "n", 100) }, true},
			{"hiding", func() { f.hide("m127", true) }, true},
		} {
			var v View
			f.must(v.Open(f.Board, Query{}))
			before, had := v.Stamp()
			step.do()
			f.must(v.Open(f.Board, Query{}))
			if after, has := v.Stamp(); !had || !has || (after != before) != step.changes {
				t.Errorf("PERIOD %s, after %s: the stamp goes from %v to %v", periods, step.name, before, after)
			}
		}
	}
}

func TestFrozenBoardsAndClonesStayAsTheyWere(t *testing.T) {
	f := newFixture(t, "BY n DESC FIELD note TEXT TIES MEMBER TEAMS 1 PERIOD day RETAIN 2")
	change := func(f *fixture, round int) {
		for i := range 300 {
			member := fmt.Sprint("m", i*round)
			f.join(fmt.Sprint("team", i%7*round), member)
			f.set(member, "n", i%5)
			f.set(member, "note", round)
		}
		f.passDays(1, wire.Newest)
		f.Erase(fmt.Append(nil, "m", 6*round), nil, f.now)
		f.Erase(fmt.Append(nil, "m", 12*round), fmt.Append(nil, "alias", round), f.now)
		f.tidy()
	}
	change(f, 1)
	change(f, 2)
	var reader paged.Reader
	defer reader.Release()
	frozen, want := &fixture{t, f.Fork(), f.now}, f.saved(wire.Newest)
	f.Epochs().Freeze(&reader, frozen.Board)
	clone := &fixture{t, frozen.Clone(), f.now}
	for round := 3; round < 6; round++ {
		change(f, round)
	}
	f.must(cmp.Or(frozen.Check(), clone.Check()))
	if !bytes.Equal(clone.saved(wire.Newest), want) {
		t.Error("the clone differs from its original")
	}
	change(clone, 7)
	if !bytes.Equal(frozen.saved(wire.Newest), want) {
		t.Error("the frozen board has changed")
	}
}

func liveBytes() int {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryIsCloseToWhatTheHeapHolds(t *testing.T) {
	for _, clauses := range []string{"", "PERIOD day PERIOD all", "FIELD note TEXT TEAMS 1 PERIOD day"} {
		for _, rows := range []int{10, 100, 10_000} {
			def, boards := define(t, "BY n DESC BY m ASC "+clauses), make([]*Board, 10_000/rows)
			before, reported := liveBytes(), 0
			for i := range boards {
				f := &fixture{T: t, Board: New(def, period.UTC, 0)}
				for j := range 2 * rows {
					member := fmt.Sprintf("player:%07d", j%rows)
					if def.Teams > 0 {
						f.join(fmt.Sprint("team", j%rows/5), member)
						f.set(member, "note", member)
					}
					f.set(member, "n", j*7919%100_000)
					if j == rows-1 {
						f.passDays(1, wire.Newest)
					}
				}
				boards[i], reported = f.Board, reported+f.Memory()
			}
			held := liveBytes() - before
			t.Logf("%q, %d rows: %d bytes a board, of which it reports %d", clauses, rows, held/len(boards), reported/len(boards))
			if share := float64(reported) / float64(held); share < 0.85 || share > 1.15 {
				t.Errorf("%q, %d rows: Memory() is %.2f of the heap", clauses, rows, share)
			}
			runtime.KeepAlive(boards)
		}
	}
}
