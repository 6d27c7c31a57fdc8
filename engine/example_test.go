package engine_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func Example() {
	db := engine.New()
	defer func() { _ = db.Close() }()

	arena, err := db.CreateBoard("arena", engine.Definition{
		By: []engine.Term{engine.Desc("score"), engine.Asc("time")},
	})
	if err != nil {
		panic(err)
	}
	for member, seconds := range map[string]int{"ann": 50, "bob": 48} {
		if _, err := arena.Write(member, engine.Add("score", 100), engine.Min("time", seconds)); err != nil {
			panic(err)
		}
	}
	top, err := arena.Top(10)
	if err != nil {
		panic(err)
	}
	for _, row := range top {
		fmt.Println(row.Rank, row.Member, row.Get("score").Int(), row.Get("time").Int())
	}
	// Output:
	// 1 bob 100 48
	// 2 ann 100 50
}

// A value that its field cannot hold exactly is refused, not rounded.
func ExampleBoard_Write() {
	db := engine.New()
	defer func() { _ = db.Close() }()

	shops, err := db.CreateBoard("shops", engine.Definition{
		By:     []engine.Term{engine.Desc("rating")},
		Fields: []engine.Field{{Name: "rating", Type: engine.Decimal(1)}, {Name: "city", Type: engine.Text}},
	})
	if err != nil {
		panic(err)
	}
	change, err := shops.Write("s1", engine.Set("rating", 4), engine.Set("city", "Oslo"), engine.WithRow())
	fmt.Println(change.Rank, change.Row.Values, err)

	_, err = shops.Write("s1", engine.Set("rating", 4.25))
	fmt.Println(errors.Is(err, engine.ErrRange), err)
	// Output:
	// 1 [4.0 Oslo] <nil>
	// true field 'rating' is DECIMAL 1 and cannot hold 4.25: declare FIELD rating DECIMAL 2
}

func ExampleBatch() {
	db := engine.New()
	defer func() { _ = db.Close() }()

	laps, err := db.CreateBoard("laps", engine.Definition{By: []engine.Term{engine.Asc("ms")}})
	if err != nil {
		panic(err)
	}
	batch := db.NewBatch()
	batch.Write(laps, "ann", engine.Min("ms", 61200))
	batch.Write(laps, "bob", engine.Min("ms", 60950))
	batch.Write(laps, "ann", engine.Min("ms", 63000))
	results, err := batch.Commit()
	if err != nil {
		panic(err)
	}
	for _, r := range results {
		fmt.Println(r.Changed, r.Rank)
	}
	// Output:
	// true 1
	// true 1
	// false 2
}

// A program that passes its own clock can test the end of a month.
func ExampleView_Period() {
	var now atomic.Int64
	now.Store(time.Date(2026, time.January, 31, 12, 0, 0, 0, time.UTC).Unix())
	db := engine.New(engine.WithClock(func() time.Time { return time.Unix(now.Load(), 0) }))
	defer func() { _ = db.Close() }()

	sales, err := db.CreateBoard("sales", engine.Definition{
		By:      []engine.Term{engine.Desc("deals")},
		Periods: []engine.PeriodKind{engine.Month, engine.Year},
	})
	if err != nil {
		panic(err)
	}
	for _, deals := range []int{3, 4} {
		if _, err := sales.Write("ann", engine.Add("deals", deals)); err != nil {
			panic(err)
		}
		now.Add(24 * 60 * 60)
	}
	for _, period := range []string{"2026-01", "month", "year"} {
		row, _, err := sales.Period(period).Rank("ann")
		fmt.Println(period, row.Get("deals"), err)
	}
	// Output:
	// 2026-01 3 <nil>
	// month 4 <nil>
	// year 7 <nil>
}

func ExampleSortedSet() {
	db := engine.New()
	defer func() { _ = db.Close() }()

	likes := db.SortedSet("likes")
	if _, err := likes.Add(engine.Entry{Member: "ann", Score: 2}, engine.Entry{Member: "bob", Score: 3}); err != nil {
		panic(err)
	}
	fmt.Println(likes.Increment("ann", 2.5))
	fmt.Println(likes.Reverse().Range(0, 10))
	// Output:
	// 4.5 <nil>
	// [{ann 4.5} {bob 3}] <nil>
}
