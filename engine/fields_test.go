package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestInfoDescribesRoles(t *testing.T) {
	db, _ := newDB(t)
	b := ok(db.CreateBoard("a", engine.Definition{
		By:       []engine.Term{engine.Desc("points")},
		Fields:   []engine.Field{{Name: "points", Type: engine.Decimal(1)}, {Name: "lap", Type: engine.Duration(3)}},
		Computed: []engine.Computed{{Field: "points", Expression: "won + 0.5*drawn"}},
		Qualify:  engine.Threshold{Field: "lap", AtLeast: engine.ValueOf(90 * time.Second)},
		Profiles: []string{"tier"},
		Groups:   []engine.Group{{Field: "tier"}, {Field: "league", Size: 2, Per: "tier"}},
	}))
	def := ok(b.Info()).Definition
	expect(t, fmt.Sprint(def.Fields, def.Computed, def.Qualify, def.Profiles, def.Groups),
		"[{points DECIMAL 1} {lap DURATION 3} {won INT} {drawn INT} {tier TEXT} {league INT}] "+
			"[{points won+0.5*drawn}] {lap 90.000} [tier] [{tier 0 } {league 2 tier}]")
	ok(db.CreateBoard("a", def))
	expect(t, reflect.DeepEqual(ok(ok(db.CreateBoard("b", def)).Info()).Definition, def), true)
}

func TestGoDurations(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{Fields: []engine.Field{{Name: "score", Type: engine.Duration(3)}, {Name: "n", Type: engine.Int}}})
	const lap = 89179 * time.Millisecond
	row := ok(b.Write("a", engine.Set("score", lap), engine.Set("n", time.Microsecond), engine.WithRow())).Row
	expect(t, fmt.Sprint(row.Values), "[89.179 1000]")
	expect(t, row.Get("score").Duration(), lap)
	expect(t, ok(b.Place(engine.Set("score", time.Minute))), 2)
	expect(t, ok(b.Between(engine.ValueOf("1:29"), engine.ValueOf(lap)).Count()), 1)
	_, err := b.Write("a", engine.Set("score", time.Microsecond))
	expect(t, errors.Is(err, engine.ErrRange), true)
}

func TestGroupsAndSelections(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{Groups: []engine.Group{{Field: "land"}}, Ranks: engine.SharedRanks(1)}, "a", "b", "c")
	ok(b.Write("b", engine.Set("land", "FR")))
	ok(b.Write("c", engine.Set("land", "DE")))
	ok(b.Write("d", engine.Set("land", "DE"), engine.Set("score", 2)))
	var none engine.Value
	germany := b.Where("land", engine.ValueOf("DE"))
	expect(t, show(germany.Top(5)), "1 d [2 DE], 2 c [1 DE]")
	expect(t, show(b.Within("land").Around("b", 3)), "1 b [2 FR]")
	expect(t, show(b.WithTies().Top(2)), "1 a [3 ], 2 b [2 FR], 2 d [2 DE]")
	expect(t, show(b.Between(none, engine.ValueOf(2.0)).Range(1, 5)), "2 d [2 DE], 4 c [1 DE]")
	expect(t, ok(germany.Place(engine.Set("score", 1))), 2)
	groups := ok(b.Groups("land", none, engine.AllRows))
	expect(t, fmt.Sprint(groups, ok(b.Groups("land", groups[0].Value, 1))), "[{DE 2} {FR 1}] [{FR 1}]")
	expect(t, groups[0].Value, ok(germany.Top(1))[0].Get("land"))

	for name, err := range map[string]error{
		"Within, for Top":      second(b.Within("land").Top(1)),
		"Between, for Around":  second(b.Between(none, none).Around("a", 1)),
		"Groups, of a group":   second(germany.Groups("land", none, 1)),
		"Place, with Add":      second(b.Place(engine.Add("score", 1))),
		"Where, with no value": second(b.Where("land", none).Top(1)),
	} {
		if !errors.Is(err, engine.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestAllOrNone(t *testing.T) {
	db, _ := newDB(t)
	b, batch := newBoard(db, engine.Definition{}, "a", "b", "c"), db.NewBatch()
	match := func(expected int) ([]engine.Change, error) {
		batch.Write(b, "c", engine.Add("score", 5), engine.WithPassed(5), engine.WithPeriods())
		batch.Write(b, "a", engine.Expect("score", expected), engine.Unset("score"))
		return batch.CommitAllOrNone("match")
	}
	expect(t, errors.Is(second(match(2)), engine.ErrUnexpected), true)
	expect(t, show(b.Top(3)), "1 a [3], 2 b [2], 3 c [1]")
	for _, passed := range []string{"[a b]", "[]"} {
		changes := ok(match(3))
		expect(t, fmt.Sprint(changes[0].Passed(), changes[0].Periods()), passed+" [{all true 3 1}]")
		expect(t, changes[1], engine.Change{Changed: true, Rank: 3})
	}
	expect(t, show(b.Top(3)), "1 c [6], 2 b [2], 3 a []")
	expect(t, ok(db.EraseUnder("other", "a"))+ok(db.EraseAsUnder("bo", "b", "gone")), 1)
	expect(t, show(b.Top(3)), "1 c [6], 2 gone [2], 3 a []")
}

// Whether a time.Duration is seconds depends on its field, so a write must not go on without knowing.
func TestADurationIsNeverWrittenInTheWrongUnit(t *testing.T) {
	db, days := newDB(t)
	batch := db.NewBatch()
	batch.Write(db.Board("board"), "a", engine.Set("score", time.Second))
	def := engine.Definition{By: byScore, Fields: []engine.Field{{Name: "score", Type: engine.Duration(0)}}, Periods: []engine.PeriodKind{engine.Day}}
	b := newBoard(db, def)
	expectKind(t, errOf(batch.Commit()), engine.ErrNoBoard)
	expect(t, show(b.Top(1)), "")

	// A final period keeps its Duration when the board loses it.
	ok(b.Write("a", engine.Set("score", time.Second)))
	days.Add(1)
	def.Fields = nil
	expect(t, b.Alter(def), nil)
	ok(b.Amend("day:-1").Write("a", engine.Add("score", time.Minute)))
	expect(t, show(b.Period("day:-1").Top(1)), "1 a [61]")
	expect(t, ok(b.Period("day:-1").Place(engine.Set("score", time.Minute))), 2)
}
