package engine_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
)

func entry(member string, score float64) engine.Entry {
	return engine.Entry{Member: member, Score: score}
}

func TestSortedSet(t *testing.T) {
	db, _ := newDB(t)
	set := db.SortedSet("set")
	highest := set.Reverse()
	expect(t, fmt.Sprint(highest.Range(0, engine.AllRows)), "[] <nil>")
	expect(t, ok(set.Add(entry("a", 1), entry("b", 2), entry("c", 2), entry("", math.Inf(1)), entry("a", 0.5))), 4)
	expect(t, fmt.Sprint(set.Score("a")), "0.5 true <nil>")
	expect(t, fmt.Sprint(set.Position("b")), "1 true <nil>")
	expect(t, fmt.Sprint(highest.Position("b")), "2 true <nil>")
	expect(t, fmt.Sprint(highest.Position("z")), "0 false <nil>")
	expect(t, fmt.Sprint(highest.Range(1, 2)), "[{c 2} {b 2}] <nil>")
	expect(t, fmt.Sprint(highest.RangeByScore(math.Inf(-1), 2, 1, engine.AllRows)), "[{b 2} {a 0.5}] <nil>")

	expect(t, errors.Is(errOf(set.Add(entry("z", 1), entry("y", math.NaN()))), engine.ErrRange), true)
	expect(t, errors.Is(errOf(set.Increment("", math.Inf(-1))), engine.ErrRange), true)
	expect(t, errors.Is(errOf(set.RangeByScore(math.NaN(), 1, 0, 1)), engine.ErrInvalid), true)
	expect(t, errors.Is(errOf(set.DeleteRange(-1, 1)), engine.ErrInvalid), true)
	expect(t, ok(set.Count()), 4)

	expect(t, ok(highest.DeleteRange(2, engine.AllRows)), 2)
	expect(t, ok(set.Delete("a", "c", "")), 2)
	expect(t, ok(db.Delete("set")), 0)
}

func TestSortedSetFollowsTheBoardThatAdoptsIt(t *testing.T) {
	db, _ := newDB(t)
	set := db.SortedSet("set").Reverse()
	ok(set.Add(entry("a", 1), entry("b", 2)))
	b := ok(db.AdoptBoard("set", engine.Definition{By: byScore}))
	expect(t, ok(set.Increment("c", 2)), 2)
	expect(t, show(b.Top(3)), "1 b [2], 2 c [2], 3 a [1]")
	expect(t, fmt.Sprint(set.RangeByScore(1.5, math.Inf(1), 0, 5)), "[{b 2} {c 2}] <nil>")
}
