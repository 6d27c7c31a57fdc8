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

func TestRolesDoNotAllocate(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{
		Computed: []engine.Computed{{Field: "twice", Expression: "2*score"}},
		Qualify:  engine.Threshold{Field: "twice", AtLeast: engine.ValueOf(1)},
		Groups:   []engine.Group{{Field: "land"}, {Field: "league", Size: 30}},
		Profiles: []string{"land"},
	}, "a", "b")
	expect(t, testing.AllocsPerRun(100, func() {
		ok(b.Write("a", engine.Add("score", 1), engine.Set("land", "DE"), engine.Expect("league", 1)))
	}), 0)
}
