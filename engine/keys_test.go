package engine_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

func TestBoardsListsAPrefixInOrder(t *testing.T) {
	db, _ := newDB(t)
	var want []string
	for i := range 2048 { // two whole parts
		want = append(want, fmt.Sprintf("b:%04d", i))
	}
	for _, key := range append([]string{"c", "", "b"}, want...) {
		ok(db.CreateBoard(key, engine.Definition{By: byScore}))
	}
	ok(db.SortedSet("b:set").Increment("a", 1))
	expect(t, slices.Equal(ok(db.Boards("b:")), want), true)
	expect(t, slices.Equal(ok(db.Boards("")), slices.Concat([]string{"", "b"}, want, []string{"c"})), true)
	expect(t, len(ok(db.Boards("d"))), 0)
}

func TestRenameAndCopyReplaceOnlyByForce(t *testing.T) {
	db, _ := newDB(t)
	b, other := newBoard(db, engine.Definition{}, "a"), db.Board("other")
	expect(t, db.Copy("board", "other"), nil)
	ok(b.Write("b", engine.Set("score", 2)))
	for _, move := range []func(from, to string) error{db.Copy, db.Rename} {
		expectKind(t, move("board", "other"), engine.ErrConflict)
	}
	for _, move := range []func(from, to string) error{db.Copy, db.Rename, db.ForceCopy, db.ForceRename} {
		expectKind(t, move("none", "other"), engine.ErrNoBoard)
	}
	expect(t, show(other.Top(2)), "1 a [1]")

	expect(t, db.ForceCopy("board", "other"), nil)
	expect(t, show(other.Top(2)), "1 b [2], 2 a [1]")
	ok(other.Delete("a"))
	expect(t, db.ForceRename("other", "board"), nil)
	expect(t, db.Rename("board", "last"), nil)
	expect(t, fmt.Sprint(ok(db.Boards("")), show(db.Board("last").Top(2))), "[last]1 b [2]")
}

func TestExpiry(t *testing.T) {
	db, days := newDB(t)
	newBoard(db, engine.Definition{}, "a")
	noon := firstDay.Add(12 * time.Hour)
	expect(t, ok(db.Expiry("board")), time.Time{})
	expect(t, db.SetExpiry("board", time.Time{}), nil)
	expect(t, db.SetExpiry("board", noon.Local()), nil)
	expectKind(t, db.SetExpiry("board", noon.AddDate(20_000, 0, 0)), engine.ErrInvalid)
	for _, key := range []string{"kept", "past"} {
		expect(t, db.Copy("board", key), nil)
		expect(t, ok(db.Expiry(key)), noon)
	}
	expect(t, db.SetExpiry("kept", time.Time{}), nil)
	expect(t, db.SetExpiry("past", time.Unix(0, 0)), nil)
	expect(t, fmt.Sprint(ok(db.Boards(""))), "[board kept]")
	days.Add(1)
	expect(t, fmt.Sprint(ok(db.Boards(""))), "[kept]")
	expectKind(t, errOf(db.Expiry("board")), engine.ErrNoBoard)
	expectKind(t, db.SetExpiry("board", noon), engine.ErrNoBoard)
}

func TestAnEndedContextRefusesOnlyItsOwnHandles(t *testing.T) {
	db, _ := newDB(t)
	b := newBoard(db, engine.Definition{}, "a")
	ctx, cancel := context.WithCancel(t.Context())
	request := db.WithContext(ctx)
	batch := request.NewBatch()
	batch.Write(b, "a", engine.Add("score", 1))
	ok(batch.Commit())

	cancel()
	batch.Write(b, "a", engine.Add("score", 1))
	for _, err := range []error{
		errOf(batch.Commit()), errOf(request.Board("board").Write("a", engine.Add("score", 1))), errOf(request.Board("board").Top(1)),
		errOf(request.SortedSet("set").Count()), errOf(request.Boards("")), request.Read(func(*engine.Tx) error { return nil }),
	} {
		expectKind(t, err, context.Canceled)
	}
	expect(t, show(b.Top(1)), "1 a [2]")
}
