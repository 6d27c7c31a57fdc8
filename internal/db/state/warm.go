package state

import (
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A Hint names the row that a command is about to use, so that the rows of a
// whole batch can be fetched from memory together.
type Hint struct {
	Key, Member []byte
	// Ranked says that the command needs the row's position, or moves it.
	Ranked bool
	// Group, unless nil, is the field of the group in which a read needs that position.
	Group []byte
}

// A Mover is a write that can tell where in an index it will put its row.
type Mover interface {
	// Warm adds the write to the Warmer for the type of v, which is the value under
	// its key. It is called only if the write has a Hint.
	Warm(v Value, sets *zset.Warmer, boards *board.Warmer)
}

// A Warmer brings into the cache what a run of commands will need, so that their
// cache misses overlap. It hands each command to the Warmer for its type of value.
type Warmer struct {
	sets   zset.Warmer
	boards board.Warmer

	// The last key that was looked up, since the next command often has the same.
	space *Space
	key   []byte
	value Value
}

// Add adds a command. mover may be nil.
func (w *Warmer) Add(space *Space, hint *Hint, mover Mover) {
	if space != w.space || string(hint.Key) != string(w.key) {
		w.space, w.key, w.value = space, hint.Key, space.value(hint.Key)
	}
	if mover != nil {
		mover.Warm(w.value, &w.sets, &w.boards)
		return
	}
	switch v := w.value.(type) {
	case *zset.Set:
		w.sets.Add(v, hint.Member, hint.Ranked)
	case *board.Board:
		w.boards.AddRead(v, hint.Member, hint.Group, hint.Ranked)
	}
}

// Run loads what the commands added since the last call will need.
func (w *Warmer) Run() {
	w.sets.Run()
	w.boards.Run()
	w.space, w.key, w.value = nil, nil, nil
}
