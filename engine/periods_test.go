package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestSchedule(t *testing.T) {
	db, days := newDB(t)
	def := engine.Definition{
		Periods:  []engine.PeriodKind{engine.Week, engine.Every(36 * time.Hour), engine.Round},
		DayStart: 90 * time.Minute, WeekStart: new(time.Sunday), Grace: time.Hour,
		Opens: firstDay, Closes: firstDay.AddDate(0, 0, 8),
	}
	b := newBoard(db, def, "ann")
	got := ok(b.Info()).Definition
	expect(t, reflect.DeepEqual(got.Periods, def.Periods) && got.DayStart == def.DayStart && *got.WeekStart == *def.WeekStart, true)
	expect(t, got.Grace == def.Grace && got.Opens.Equal(def.Opens) && got.Closes.Equal(def.Closes), true)
	expect(t, ok(b.NextRound("R1"))+ok(b.NextRound("R1")), "R2R2")

	days.Store(8)
	_, err := b.Write("bob", engine.Set("score", 1))
	expect(t, errors.Is(err, engine.ErrNotOpen), true)
	expect(t, fmt.Sprint(ok(b.FindPeriods(engine.PeriodFilter{Kind: engine.Week, Final: true}))),
		"[{2026-W10 2026-03-02 00:00:00 +0000 UTC 2026-03-08 01:30:00 +0000 UTC 1}]")
	expect(t, ok(b.FindPeriods(engine.PeriodFilter{Kind: def.Periods[1], Count: 1}))[0].Label, "2026-03-09T12:00Z")

	for _, bad := range []engine.Definition{
		{Grace: time.Millisecond}, {DayStart: 24 * time.Hour}, {DayStart: -time.Minute}, {Opens: time.Unix(-1, 0)},
		{Periods: []engine.PeriodKind{engine.Every(90 * time.Second)}},
	} {
		bad.By = byScore
		_, err := db.CreateBoard("bad", bad)
		expect(t, errors.Is(err, engine.ErrInvalid), true)
	}
}

func TestLateWritesAndAmendments(t *testing.T) {
	db, days := newDB(t)
	b := newBoard(db, engine.Definition{Periods: []engine.PeriodKind{engine.Day}, Grace: 24 * time.Hour, Teams: 1}, "ann", "bob")
	ok(b.Join("red", "cy"))
	days.Store(1)
	expect(t, ok(b.Write("cy", engine.Set("score", 9), engine.At(firstDay))).Rank, 1)

	days.Store(2)
	_, err := b.Write("cy", engine.Set("score", 9), engine.At(firstDay))
	expect(t, errors.Is(err, engine.ErrNotOpen), true)
	first := b.Amend("day:-2")
	for range 2 {
		expect(t, ok(first.Write("bob", engine.Add("score", 4), engine.ID("once"))), 2)
	}
	expect(t, first.Delete("cy"), nil)
	expect(t, first.Hide("bob"), nil)
	expect(t, show(b.Period("day:-2").Top(5)), "1 ann [2]")
	expect(t, ok(first.Show("bob")), 1)
	expect(t, ok(first.Teams().Write("blue", engine.Add("score", 1))), 1)
	expect(t, show(b.Period("day:-2").Teams().Top(5)), "1 blue [1], 2 red [0]")
	_, err = first.Write("bob", engine.Set("score", 1), engine.IfNew())
	expect(t, errors.Is(err, engine.ErrInvalid), true)
}

func TestEmptyPeriodsTakeNoMemory(t *testing.T) {
	db, days := newDB(t)
	b := newBoard(db, engine.Definition{Periods: []engine.PeriodKind{engine.Every(time.Minute)}, Grace: 200 * 365 * 24 * time.Hour}, "ann")
	before := ok(b.Info()).Memory
	days.Store(36525)
	ok(b.Write("ann", engine.Set("score", 7), engine.At(time.Unix(0, 0))))
	expect(t, show(b.Period("1970-01-01T00:00Z").Top(1)), "1 ann [7]")
	expect(t, ok(b.Info()).Memory < 2*before, true)
	_, err := b.Periods()
	expect(t, errors.Is(err, engine.ErrInvalid), true)
	expect(t, len(ok(b.FindPeriods(engine.PeriodFilter{Count: 3}))), 3)
}
