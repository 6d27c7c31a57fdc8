package engine_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

// ok returns v, and ends the test binary with a trace on an error.
func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

var firstDay = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

// newDB returns a DB, and the number of days by which its clock is past firstDay.
func newDB(t *testing.T) (*engine.DB, *atomic.Int64) {
	days := new(atomic.Int64)
	db := engine.New(engine.WithClock(func() time.Time { return firstDay.AddDate(0, 0, int(days.Load())) }))
	t.Cleanup(func() { expect(t, db.Close(), nil) })
	return db, days
}

var byScore = []engine.Term{engine.Desc("score")}

// newBoard returns a board on which each member has a higher score than the next.
func newBoard(db *engine.DB, def engine.Definition, members ...string) *engine.Board {
	def.By = byScore
	b := ok(db.CreateBoard("board", def))
	for i, member := range members {
		ok(b.Write(member, engine.Set("score", len(members)-i)))
	}
	return b
}

// show prints rows as "1 ann [3], 2 bob [1]".
func show(rows []engine.Row, err error) string {
	var parts []string
	for _, row := range ok(rows, err) {
		parts = append(parts, fmt.Sprint(row.Rank, " ", row.Member, " ", row.Values))
	}
	return strings.Join(parts, ", ")
}
