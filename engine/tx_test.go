package engine_test

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

func expectKind(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %v", err, kind)
	}
}

func collect(rows iter.Seq2[engine.Row, error]) (all []engine.Row, err error) {
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

var richDefinition = engine.Definition{
	By: byScore, Teams: 1, Ranks: engine.DenseRanks(1), Groups: []engine.Group{{Field: "land"}}, Profiles: []string{"land"},
	Periods: []engine.PeriodKind{engine.Day, engine.Last(2, engine.Day), engine.AllTime}, Retain: engine.RetainLast(2),
}

// churn makes one random change to a board of richDefinition under the key "board".
func churn(db *engine.DB, random *rand.Rand) {
	b, member := db.Board("board"), strconv.Itoa(random.IntN(1500))
	switch n := random.IntN(1000); {
	case n == 0:
		def := richDefinition
		def.Ties = []engine.Ties{engine.TiesFirst, engine.TiesLast}[random.IntN(2)]
		ok(0, b.Alter(def))
	case n == 1:
		ok(0, errors.Join(db.Copy("board", "copy"), db.ForceRename("copy", "board")))
	case n < 30:
		ok(db.Erase(member))
	case n < 60:
		ok(b.Hide(member))
	case n < 120:
		ok(b.Join(strconv.Itoa(n%7), member))
	case n < 160:
		ok(b.Amend("day:-1").Write(member, engine.Add("score", n)))
	case n < 220:
		ok(db.SortedSet("set").Increment(member, float64(n)))
	default:
		ok(b.Write(member, engine.Add("score", n%50), engine.Set("land", "L"+strconv.Itoa(n%5))))
	}
}

// A source is a DB or a Tx.
type source interface {
	Board(key string) *engine.Board
	SortedSet(key string) engine.SortedSet
}

// describe reads by position, by name and by value what churn changes.
func describe(from source) string {
	var out strings.Builder
	b := from.Board("board")
	for _, period := range []string{"day", "day:-1", "last2", "all"} {
		v := b.Period(period)
		fmt.Fprintln(&out, show(collect(v.Rows())), show(v.Teams().Top(9)), show(v.Team("3").Top(9)), show(v.Within("land").Around("7", 5)))
		fmt.Fprintln(&out, show(v.Among("1", "20", "300")), ok(v.Groups("land", engine.Value{}, 9)), ok(v.Place(engine.Set("score", 30))))
	}
	fmt.Fprintln(&out, ok(b.Periods()), ok(b.Info()).Hidden, ok(from.SortedSet("set").Range(0, engine.AllRows)), ok(from.Board("t:new").Periods()))
	return out.String()
}

func TestATxKeepsItsInstant(t *testing.T) {
	db, days := newDB(t)
	expect(t, db.SetTemplate("t:", engine.Definition{By: byScore, Periods: []engine.PeriodKind{engine.Day}, Zone: "Asia/Tokyo"}), nil)
	ok(ok(db.CreateBoard("board", richDefinition)).Amend("day:-1").Write("0", engine.Set("score", 1)))
	random := rand.New(rand.NewPCG(1, 2))
	for range 8 {
		want := describe(db)
		expect(t, db.Read(func(tx *engine.Tx) error {
			var reading sync.WaitGroup
			reading.Go(func() { expect(t, describe(tx) == want, true) })
			for i := range 2000 {
				if i == 1000 {
					days.Add(1)
				}
				churn(db, random)
			}
			reading.Wait()
			expect(t, describe(tx) == want && describe(db) != want, true)
			return nil
		}), nil)
	}
	expect(t, paged.AnyFrozen(), false)
}

// Copying or altering a board this large is done off the lock.
func TestATxReadsAKeyThatIsBeingBuilt(t *testing.T) {
	const rows = 9000
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{})
	for i := range rows {
		ok(b.Write(strconv.Itoa(i), engine.Set("score", i)))
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 10 {
			expect(t, b.Alter(engine.Definition{By: []engine.Term{[]engine.Term{engine.Asc("score"), engine.Desc("score")}[i%2]}}), nil)
		}
	}()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		expect(t, db.Read(func(tx *engine.Tx) error {
			info, top := ok(tx.Board("board").Info()), ok(tx.Board("board").Top(1))
			expect(t, info.Rows, rows)
			expect(t, top[0].Member != "0", info.Definition.By[0].Descending())
			return nil
		}), nil)
	}
}

func TestATxOnlyReadsAndOnlyWhileItLasts(t *testing.T) {
	db, _ := newDB(t)
	newBoard(db, engine.Definition{}, "a", "b")
	var kept *engine.Board
	var next func() (engine.Row, error, bool)
	var stop func()
	own := errors.New("the caller's own")
	expectKind(t, db.Read(func(tx *engine.Tx) error {
		kept = tx.Board("board")
		batch := db.NewBatch()
		batch.Write(kept, "a", engine.Set("score", 9))
		for _, err := range []error{
			errOf(kept.Write("a", engine.Set("score", 9))), errOf(kept.Delete("a")), errOf(kept.NextRound("R1")),
			kept.Alter(engine.Definition{By: byScore}), kept.Amend("all").Delete("a"), errOf(batch.Commit()),
			errOf(tx.SortedSet("set").Increment("a", 1)),
		} {
			expectKind(t, err, engine.ErrReadOnly)
		}
		expectKind(t, errOf(tx.Board("none").Count()), engine.ErrNoBoard)
		next, stop = iter.Pull2(kept.Rows())
		_, _, _ = next()
		return own
	}), own)
	expectKind(t, errOf(kept.Top(1)), engine.ErrClosed)

	// A read that has begun keeps its data.
	expect(t, ok(db.Board("board").Delete("b")), 1)
	row, err, _ := next()
	expect(t, show([]engine.Row{row}, err), "2 b [1]")
	expect(t, paged.AnyFrozen(), true)
	stop()
	expect(t, paged.AnyFrozen(), false)
}

func TestAnExpiredKeyIsNotInATx(t *testing.T) {
	db, days := newDB(t)
	newBoard(db, engine.Definition{}, "a")
	expect(t, db.SetExpiry("board", firstDay.Add(time.Hour)), nil)
	days.Add(1)
	expectKind(t, db.Read(func(tx *engine.Tx) error { return errOf(tx.Board("board").Count()) }), engine.ErrNoBoard)
}

func TestALoopOverRowsMayWrite(t *testing.T) {
	db, days := newDB(t)
	b, random := ok(db.CreateBoard("board", richDefinition)), rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		churn(db, random)
	}
	for _, view := range []engine.View{b.Period("all"), b.Period("last2").Where("land", engine.ValueOf("L1")), b.Between(engine.ValueOf(10), engine.Value{})} {
		want := ok(view.Top(1000))
		var got []engine.Row
		for row, err := range view.Rows() {
			got = append(got, ok(row, err))
			if len(got) == len(want) {
				days.Add(1)
				break
			}
			ok(b.Write(row.Member, engine.Add("score", -40)))
			churn(db, random)
		}
		expect(t, len(got) > 50 && show(got, nil) == show(want, nil), true)
		for range 1000 {
			churn(db, random)
		}
	}
	expect(t, paged.AnyFrozen(), false)
}

func TestRowsYieldsAnErrorOnce(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{}, "a")
	for kind, view := range map[error]engine.View{
		engine.ErrNoBoard: db.Board("none").View, engine.ErrNoPeriod: b.Period("day"), engine.ErrInvalid: b.Between(engine.ValueOf("x"), engine.Value{}),
	} {
		n := 0
		for _, err := range view.Rows() {
			expectKind(t, err, kind)
			n++
		}
		expect(t, n, 1)
	}
}
