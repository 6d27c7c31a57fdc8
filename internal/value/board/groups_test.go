package board

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

func TestTextsOfGroupsGoWithTheirLastRowOrProfile(t *testing.T) {
	f := newFixture(t, "BY n DESC GROUP land PROFILE land PERIOD day RETAIN 0")
	f.set("ann", "land", "only in a profile")
	f.set("bob", "n", 1)
	for i := range 1000 {
		f.set("bob", "land", i)
	}
	if n := f.groups.Len(); n > 4 {
		t.Errorf("two texts are in use, and %d are kept", n)
	}
	f.passDays(1, wire.Level2)
	f.tidy()
	f.reload(wire.Level2)
	f.set("ann", "n", 5)
	f.expect(Query{Where: []byte("land"), Value: []byte("only in a profile")}, "ann::5")
}

func TestARefusedRehearsalLeavesACappedBoardAsItWas(t *testing.T) {
	const rows = 500 // so that the index has several leaves
	f := newFixture(t, fmt.Sprint("BY n DESC GROUP land FIELD note TEXT PROFILE note PERIOD day CAP ", rows))
	var steps []Step
	for i := range rows {
		f.set(fmt.Sprint("old", i), "n", i)
		f.set(fmt.Sprint("old", i), "land", i%7)
		value := fmt.Append(nil, rows+i)
		w := Write{Member: fmt.Append(nil, "new", i), Updates: []Update{{Set, []byte("n"), value}, {Set, []byte("land"), value}, {Set, []byte("note"), value}}}
		steps = append(steps, Step{Board: f.Board, Write: &w, Change: new(Change)})
	}
	before := string(f.saved(wire.Level2))
	steps[rows-1].Write.Expectations = []Expectation{{[]byte("n"), []byte("1")}}
	if err := WriteAll(steps, false, nil, f.now); !errors.Is(err, fault.ErrUnexpected) || string(f.saved(wire.Level2)) != before {
		t.Fatalf("the error is %v, or the board has changed", err)
	}
	f.must(f.Check())
	f.must(WriteAll(steps[:rows-1], false, nil, f.now))
	f.must(f.Check())
	f.expect(Query{Where: []byte("land"), Value: []byte("2")}, "old499::499")
}

// Only a large board is prefetched.
func TestPrefetchingGroupsChangesNothing(t *testing.T) {
	f := newFixture(t, "BY twice DESC LET twice 2*n GROUP land GROUP league SIZE 30 TEAMS 1 PERIOD day PERIOD all")
	for i := range worthWarming + 1 {
		f.set(fmt.Sprint(i), "land", i%7)
	}
	f.set("no land", "n", 1)
	before := string(f.saved(wire.Level2))
	var w Warmer
	for _, member := range names("1", "no land", "nobody") {
		for _, field := range names("land", "league", "n", "none") {
			w.AddRead(f.Board, member, field, true)
			w.AddWrite(f.Board, &Write{Member: member, Updates: []Update{{Set, field, []byte("3")}}})
		}
	}
	w.Run()
	if string(f.saved(wire.Level2)) != before {
		t.Error("the board has changed")
	}
}

func TestWithinRanksAsWhereDoesInGroupsOfAnySize(t *testing.T) {
	const rows = 6000
	f := newFixture(t, "BY n DESC GROUP size FIELD size INT")
	groupOf := func(i int) int { return int(math.Cbrt(float64(i))) + i/5000*i/20 }
	for i := range rows {
		f.set(fmt.Sprint(i), "n", i*7919%1000)
		f.set(fmt.Sprint(i), "size", groupOf(i))
	}
	var within, where View
	for i := range rows {
		member := fmt.Append(nil, i)
		f.must(within.Open(f.Board, Query{Within: []byte("size"), Member: member}))
		f.must(where.Open(f.Board, Query{Where: []byte("size"), Value: fmt.Append(nil, groupOf(i))}))
		if got, want := within.Find(member).Rank, where.Find(member).Rank; got != want {
			t.Fatalf("member %d has rank %d, want %d", i, got, want)
		}
	}
}
