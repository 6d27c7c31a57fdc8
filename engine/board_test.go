package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestReads(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{}, "a", "b", "c", "d", "e")
	expect(t, ok(b.Hide("b", "nobody")), 2)
	expect(t, ok(b.Count()), 4)
	expect(t, show(b.Top(2)), "1 a [5], 2 c [3]")
	expect(t, show(b.Range(2, engine.AllRows)), "3 d [2], 4 e [1]")
	expect(t, show(b.Around("e", 2)), "3 d [2], 4 e [1]")
	expect(t, show(b.Among("e", "b", "a", "e")), "1 a [5], 4 e [1]")

	s := ok(b.Standings("b", 1))
	expect(t, fmt.Sprint(s.Count, " ", show(append(s.Top, *s.Row), nil)), "4 1 a [5], 0 b [4]")
	_, found, err := b.Rank("nobody")
	expect(t, found || err != nil, false)

	rows, cursor, err := b.Page("", 3)
	expect(t, show(rows, err), "1 a [5], 2 c [3], 3 d [2]")
	expect(t, ok(b.Delete("a", "d", "nobody")), 2)
	expect(t, ok(b.Show("b")), 1)
	rows, cursor, err = b.Page(cursor, 3)
	expect(t, show(rows, err)+cursor, "3 e [1]")
}

func TestConditionsAndRetries(t *testing.T) {
	db, days := newDB(t)
	b := newBoard(db, engine.Definition{}, "a", "b")
	write := func(member string, clauses ...engine.Clause) engine.Change { return ok(b.Write(member, clauses...)) }
	expect(t, write("c", engine.Set("score", 9), engine.IfExists()), engine.Change{})
	expect(t, write("b", engine.Set("score", 9), engine.IfNew()), engine.Change{Rank: 2})
	expect(t, write("b", engine.Set("score", 0), engine.IfBetter()), engine.Change{Rank: 2})
	for range 2 {
		expect(t, write("b", engine.Add("score", 5), engine.ID("t")), engine.Change{Changed: true, Rank: 1})
	}
	days.Add(1)
	expect(t, write("b", engine.Add("score", 5), engine.ID("t")), engine.Change{Changed: true, Rank: 1})
	expect(t, write("a", engine.Max("score", 1)).Changed, false)
	expect(t, write("c", engine.Set("score", 20), engine.WithRow()).Before, 0)
	expect(t, write("c", engine.Set("score", 0), engine.WithRow()).Before, 1)
	expect(t, show(b.Top(2)), "1 b [11], 2 a [2]")
}

func TestTeamsPeriodsAndErasing(t *testing.T) {
	db, days := newDB(t)
	b := newBoard(db, engine.Definition{Teams: 1, Periods: []engine.PeriodKind{engine.Day, engine.AllTime}})
	expect(t, ok(b.Join("red", "a", "b"))+ok(b.Join("blue", "c")), 3)
	for i, member := range []string{"a", "b", "c"} {
		ok(b.Write(member, engine.Add("score", 2+i)))
	}
	days.Add(1)
	ok(b.Write("a", engine.Add("score", 1)))
	expect(t, ok(b.Leave("b")), 1)

	yesterday := b.Period("day:-1")
	expect(t, show(yesterday.Teams().Top(5)), "1 red [5], 2 blue [4]")
	expect(t, show(yesterday.Team("red").Top(5)), "1 b [3], 2 a [2]")
	row := ok(b.WithTeam().WithPrevious().Top(1))[0]
	expect(t, fmt.Sprint(row.Team, row.Previous), "red3")

	expect(t, ok(db.Erase("c"))+ok(db.EraseAs("b", "x")), 2)
	expect(t, show(yesterday.Top(5)), "1 x [3], 2 a [2]")
	periods := ok(b.Periods())
	expect(t, len(periods), 3)
	expect(t, periods[1], engine.Period{Label: "2026-03-02", Start: firstDay, End: firstDay.AddDate(0, 0, 1), Rows: 2})
	expect(t, periods[2], engine.Period{Label: "all", Rows: 2})
}

func TestValuesAreExact(t *testing.T) {
	type points uint8
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{Fields: []engine.Field{
		{Name: "price", Type: engine.Decimal(2)}, {Name: "speed", Type: engine.Float}, {Name: "note", Type: engine.Text},
	}})
	row := ok(b.Write("a", engine.Set("score", math.MaxInt64), engine.Set("price", float32(-1.1)), engine.WithRow())).Row
	expect(t, row.Get("score").Int(), math.MaxInt64)
	expect(t, fmt.Sprint(row.Get("price"), row.Get("price").Int(), row.Get("price").Float()), "-1.10 -1 -1.1")
	expect(t, row.Get("speed").IsSet() || row.Get("note").IsSet() || row.Get("other").IsSet(), false)

	later := ok(b.Write("a", engine.Set("score", points(7)), engine.Set("speed", "2.5e0"), engine.Set("note", ""), engine.WithRow())).Row
	expect(t, fmt.Sprint(later.Values, later.Get("note").IsSet(), later.Get("speed").Int()), "[7 -1.10 2.5 ] true 2")
	expect(t, row.Get("score").Int(), math.MaxInt64)
}

func TestValuesSurviveJSON(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{Fields: []engine.Field{
		{Name: "price", Type: engine.Decimal(2)}, {Name: "speed", Type: engine.Float},
		{Name: "name", Type: engine.Text}, {Name: "unset", Type: engine.Int},
	}})
	ok(b.Write("ann", engine.Set("score", int64(math.MaxInt64)), engine.Set("price", "-.5"), engine.Set("speed", 1e300), engine.Set("name", `"7"`)))
	expect(t, string(ok(json.Marshal(ok(b.Top(1))[0].Values))), `[9223372036854775807,-0.50,1e+300,"\"7\"",null]`)
}

func TestInfoGivesADefinitionThatMeansTheSame(t *testing.T) {
	db, _ := newDB(t)
	for i, def := range []engine.Definition{
		{By: byScore},
		{By: byScore, Cap: 5, Ties: engine.TiesLast, Ranks: engine.SharedRanks(1), Remember: time.Hour},
		{By: []engine.Term{engine.Asc("total/count")}, Teams: 1, Fields: []engine.Field{{Name: "name", Type: engine.Text}}},
		{
			By:    []engine.Term{engine.Desc("score"), engine.Carry(), engine.Asc("joined")},
			Ranks: engine.DenseRanks(1), Ties: engine.TiesMember, Zone: "Asia/Shanghai", Retain: engine.RetainLast(0),
			Periods: []engine.PeriodKind{engine.Season("2026-01-05", 42), engine.Week, engine.Quarter},
		},
	} {
		key := strconv.Itoa(i)
		got := ok(ok(db.CreateBoard(key, def)).Info()).Definition
		ok(db.CreateBoard(key, got))
		if !reflect.DeepEqual(got.By, def.By) || got.Ranks != def.Ranks || got.Retain != def.Retain || got.Cap != def.Cap {
			t.Errorf("got %+v from %+v", got, def)
		}
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestErrorsHaveAKindNameTheCauseAndChangeNothing(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{}, "a")
	ok(b.Write("a", engine.Set("score", 1), engine.ID("t")))
	ok(db.SortedSet("set").Add(engine.Entry{Member: "m", Score: 0.5}))
	closed := engine.New()
	expect(t, closed.Close(), nil)
	for _, c := range []struct {
		err, kind error
		names     string
	}{
		{errOf(db.CreateBoard("new", engine.Definition{})), engine.ErrInvalid, "BY"},
		{errOf(db.CreateBoard("new", engine.Definition{By: byScore, Zone: "Mars/Olympus"})), engine.ErrInvalid, "Mars/Olympus"},
		{errOf(db.CreateBoard("new", engine.Definition{By: byScore, Remember: time.Millisecond})), engine.ErrInvalid, "1ms"},
		{errOf(db.CreateBoard("new", engine.Definition{By: byScore, Fields: []engine.Field{{Name: "f"}}})), engine.ErrInvalid, "'f'"},
		{errOf(db.CreateBoard("new", engine.Definition{By: byScore, Periods: []engine.PeriodKind{"day CAP 5"}})), engine.ErrInvalid, "day CAP 5"},
		{errOf(db.CreateBoard("new", engine.Definition{By: byScore, Fields: []engine.Field{{Name: "f", Type: "INT ADOPT"}}})), engine.ErrInvalid, "INT ADOPT"},
		{errOf(db.CreateBoard("board", engine.Definition{By: byScore, Cap: 1})), engine.ErrConflict, "definition"},
		{errOf(db.CreateBoard("set", engine.Definition{By: byScore})), engine.ErrWrongType, ""},
		{errOf(db.AdoptBoard("set", engine.Definition{By: byScore})), engine.ErrRange, "0.5"},
		{errOf(db.Board("new").Top(1)), engine.ErrNoBoard, "no such board"},
		{errOf(b.Period("day").Top(1)), engine.ErrNoPeriod, "no such period"},
		{errOf(b.Teams().Top(1)), engine.ErrInvalid, "TEAMS"},
		{errOf(b.Top(0)), engine.ErrInvalid, "count"},
		{errOf(b.Range(-1, 1)), engine.ErrInvalid, "offset"},
		{errOf(b.Write("", engine.Set("score", 1))), engine.ErrInvalid, "member"},
		{errOf(b.Write("a", engine.Set("Score", 2))), engine.ErrInvalid, "Score"},
		{errOf(b.Write("a", engine.Set("score", math.NaN()))), engine.ErrInvalid, "NaN"},
		{errOf(b.Write("a", engine.Set("score", uint64(math.MaxUint64)))), engine.ErrRange, "18446744073709551615"},
		{errOf(b.Write("a", engine.Add("score", math.MaxInt64))), engine.ErrRange, "score"},
		{errOf(b.Write("a", engine.Set("score", 2), engine.IfNew(), engine.IfBetter())), engine.ErrInvalid, "condition"},
		{errOf(b.Write("a", engine.Set("score", 2), engine.ID("t"))), engine.ErrConflict, "'t'"},
		{errOf(closed.Delete("board")), engine.ErrClosed, "closed"},
		{errOf(closed.Board("board").Count()), engine.ErrClosed, "closed"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.names) {
			t.Errorf("got %q, want %q naming %q", c.err, c.kind, c.names)
		}
	}
	expect(t, show(b.Top(engine.AllRows)), "1 a [1]")
	expect(t, ok(db.Delete("board", "set", "new")), 2)
}

func TestBatchGoesOnPastARefusedWrite(t *testing.T) {
	db, _ := newDB(t)
	other, _ := newDB(t)
	b, batch := newBoard(db, engine.Definition{}), db.NewBatch()
	for round := range 2 {
		batch.Write(b, "a", engine.Add("score", 1), engine.WithRow())
		batch.Write(b, "a", engine.Add("score", 0.5))
		batch.Write(newBoard(other, engine.Definition{}), "a", engine.Add("score", 1))
		batch.Write(b, "a", engine.Add("score", 1))
		results, err := batch.Commit()
		expect(t, errors.Is(err, engine.ErrRange) && errors.Is(results[2].Err, engine.ErrInvalid), true)
		expect(t, results[0].Row.Get("score").Int(), int64(2*round+1))
		expect(t, results[3], engine.Result{Change: engine.Change{Changed: true, Rank: 1}})
	}
	expect(t, show(b.Top(1)), "1 a [4]")
}

func TestReadersSeeWholeBatches(t *testing.T) {
	const writers, rounds = 4, 300
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{})
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			batch := db.NewBatch()
			for range rounds {
				batch.Write(b, "up", engine.Add("score", 1))
				batch.Write(b, "down", engine.Add("score", -1))
				ok(batch.Commit())
				rows := ok(b.Top(2))
				expect(t, rows[0].Values[0].Int()+rows[1].Values[0].Int(), 0)
			}
		})
	}
	all.Wait()
	expect(t, ok(b.Top(1))[0].Values[0].Int(), writers*rounds)
}

// A batch prefetches on boards this large, by guesses that must change nothing.
func TestBatchOnALargeBoardEqualsSingleWrites(t *testing.T) {
	db, _ := newDB(t)
	def := engine.Definition{By: byScore, Ties: engine.TiesMember, Periods: []engine.PeriodKind{engine.Day, engine.AllTime}}
	batched, single := ok(db.CreateBoard("batched", def)), ok(db.CreateBoard("single", def))
	ok(batched.Hide("7", "8"))
	ok(single.Hide("7", "8"))
	batch, random := db.NewBatch(), rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var want []engine.Result
		for range 100 {
			member, clause := strconv.Itoa(random.IntN(1+random.IntN(10000))), engine.Add("score", random.IntN(100))
			batch.Write(batched, member, clause)
			want = append(want, engine.Result{Change: ok(single.Write(member, clause))})
		}
		expect(t, slices.Equal(ok(batch.Commit()), want), true)
	}
	expect(t, ok(batched.Count()) > 5000, true)
	expect(t, show(batched.Top(engine.AllRows)) == show(single.Top(engine.AllRows)), true)
}
