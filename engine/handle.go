package engine

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A handle is one key, in the present data or in that of a Tx.
type handle struct {
	db  *DB
	tx  *Tx // nil for the present
	key []byte
}

// longRows is the most that a read takes on under the lock.
const longRows = 1024

// isLong reports whether a read with that count must not hold the lock.
func isLong(count int) bool { return count == AllRows || count > longRows }

func (h *handle) write(o op.Op) error {
	if h.tx != nil {
		return errTxWrite
	}
	return h.db.write(o)
}

// readBoard lends read the key's board, and may hold the lock meanwhile.
func (h *handle) readBoard(read func(*board.Board) error) error {
	lend := func(b *board.Board, err error) error {
		if err != nil {
			return err
		}
		return read(b)
	}
	if h.tx != nil {
		return h.tx.use(func(sp state.SnapshotSpace) error { return lend(sp.Board(h.key)) })
	}
	return h.db.core().ReadKeys(space, func(sp *state.Space) error { return lend(sp.Board(h.key)) }, h.key)
}

// readFrozenBoard is readBoard with no lock held while read runs.
func (h *handle) readFrozenBoard(read func(*board.Board) error) error {
	if h.tx != nil {
		return h.readBoard(read)
	}
	var reader paged.Reader
	defer reader.Release()
	var frozen *board.Board
	err := h.readBoard(func(b *board.Board) error {
		frozen = state.Freeze(&reader, b)
		return nil
	})
	if err != nil {
		return err
	}
	return read(frozen)
}

// readSorted is readBoard for a sorted set.
func (h *handle) readSorted(read func(zset.Reader) error) error {
	lend := func(set zset.Reader, err error) error {
		if err != nil {
			return err
		}
		return read(set)
	}
	if h.tx != nil {
		return h.tx.use(func(sp state.SnapshotSpace) error { return lend(sp.Sorted(h.key)) })
	}
	return h.db.core().ReadKeys(space, func(sp *state.Space) error { return lend(sp.Sorted(h.key)) }, h.key)
}

// readFrozenSorted is readFrozenBoard for a sorted set.
func (h *handle) readFrozenSorted(read func(zset.Reader) error) error {
	if h.tx != nil {
		return h.readSorted(read)
	}
	var reader paged.Reader
	defer reader.Release()
	var frozen state.Value
	err := h.db.core().ReadKeys(space, func(sp *state.Space) error {
		if key := sp.Find(h.key); key.Exists() {
			frozen = state.Freeze(&reader, key.Value())
		}
		return nil
	}, h.key)
	if err != nil {
		return err
	}
	set, err := state.AsSorted(frozen, zset.ByRank)
	if err != nil {
		return err
	}
	return read(set)
}
