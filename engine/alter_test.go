package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestAlter(t *testing.T) {
	db, _ := newDB(t)
	def := engine.Definition{By: []engine.Term{engine.Desc("score"), engine.Desc("time")}}
	arena := ok(db.CreateBoard("arena", def))
	ok(arena.Write("ann", engine.Set("score", 7), engine.Set("time", 50)))
	ok(arena.Write("bob", engine.Set("score", 7), engine.Set("time", 40)))

	def.By[1] = engine.Asc("time")
	expect(t, arena.Alter(def), nil)
	expect(t, ok(arena.Top(1))[0].Member, "bob")

	def.By = byScore
	if err := arena.Alter(def); !errors.Is(err, engine.ErrInvalid) || !strings.Contains(err.Error(), "'time'") {
		t.Errorf("leaving a field out got %v", err)
	}
	expect(t, ok(arena.Top(1))[0].Member, "bob")
	expect(t, arena.ForceAlter(def), nil)
	top := ok(arena.Top(1))[0]
	expect(t, top.Member, "ann")
	expect(t, len(top.Values), 1)

	expect(t, errors.Is(db.Board("missing").Alter(def), engine.ErrNoBoard), true)
}
