//go:build !race

package engine_test

import (
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
)

// The race detector makes sync.Pool drop what it is given.
func TestUpdateDoesNotAllocate(t *testing.T) {
	db, _ := newDB(t)
	b, n := newBoard(db, engine.Definition{Fields: []engine.Field{{Name: "time", Type: engine.Float}}}, "a", "b"), 1000
	expect(t, testing.AllocsPerRun(100, func() {
		n++
		ok(b.Write("a", engine.Set("score", n), engine.Min("time", 1/float64(n))))
	}), 0)
}
