package state

import (
	"bytes"
	"iter"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// Schedule must follow a change to when the key's board ends a period or
// has tidying to do. It does nothing if the key has just been deleted.
func (k *Key) Schedule(b *board.Board) {
	if !k.live {
		return
	}
	sp, end, tidy := k.space, b.NextEnd(), b.NextTidy()
	sp.schedule.ends.set(k.name, end)
	sp.schedule.tidying.set(k.name, tidy)
	sp.state.noteEnd(end)
	sp.state.tidyAt = min(sp.state.tidyAt, tidy)
}

// unschedule must precede the loss of a stored key's value.
func (k *Key) unschedule() {
	if _, isBoard := k.space.keys.Value(k.id).(*board.Board); isBoard {
		k.space.schedule.remove(k.name)
	}
}

// Board returns the board under a key, for reading. A missing key under a template
// reads as a new board.
func (sp *Space) Board(name []byte) (*board.Board, error) {
	return asBoard(sp.orNewBoard(name, sp.value(name)))
}

// orNewBoard returns a key's value v or, if it has none, what its template makes, or nil.
func (sp *Space) orNewBoard(name []byte, v Value) Value {
	if v == nil {
		if b := sp.NewBoard(name); b != nil {
			return b
		}
	}
	return v
}

// EditBoard is Edit for a key that must hold a board, whatever the templates say.
func (k *Key) EditBoard() (*board.Board, error) { return asBoard(k.Edit()) }

// EditOrNew is Edit, except that a missing key under a template gets a new board. That
// board comes under the key only by Wrote, so a write that is refused creates nothing.
func (k *Key) EditOrNew() Value {
	v := k.space.orNewBoard(k.name, k.Edit())
	b, isBoard := v.(*board.Board)
	k.hadRows = isBoard && b.Len() > 0
	return v
}

// EditOrNewBoard is EditOrNew for a key that must hold a board.
func (k *Key) EditOrNewBoard() (*board.Board, error) { return asBoard(k.EditOrNew()) }

// Wrote must follow each write to a board that has not been refused. b is the key's
// board, or a new one for a missing key. Wrote may delete the key.
func (k *Key) Wrote(b *board.Board, changed bool) {
	switch {
	case k.space.templates.discard(k.name, b):
		k.Delete()
	case !k.live:
		k.Put(b)
	case changed:
		k.Changed()
		if !k.hadRows {
			k.wake(b)
		}
	}
}

func asBoard(v Value) (*board.Board, error) {
	if v == nil {
		return nil, fault.ErrNoBoard
	}
	return As[*board.Board](v)
}

// BoardCount returns about how many keys hold boards.
func (sp *Space) BoardCount() int { return sp.schedule.keys.len() }

// Boards returns the keys that hold boards, in order.
func (sp *Space) Boards() []Key {
	return slices.AppendSeq(make([]Key, 0, sp.BoardCount()), sp.BoardsFrom(""))
}

// BoardsFrom yields the keys of boards that do not sort before start. They must not be deleted meanwhile.
func (sp *Space) BoardsFrom(start string) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		names := sp.schedule.keys.keys
		for entry := range zset.Entries(names, zset.Below(names, []byte(start), false), names.Len()) {
			if key := sp.Find(bytes.Clone(entry.Member)); key.Exists() && !yield(key) {
				return
			}
		}
	}
}

// dueBoard returns a board whose time on a timeline has come, for writing, or nil.
// The caller must give it a later time.
func (sp *Space) dueBoard(times timeline) (Key, *board.Board) {
	for {
		name, ok := times.due(sp.state.now)
		if !ok {
			return Key{}, nil
		}
		key := sp.Find(name)
		if key.Exists() {
			return key, key.Edit().(*board.Board)
		}
		key.Delete() // it has expired
	}
}

// The end of a period always runs in place if it has smallEnd times fewer rows than
// heavy work has, since a Build would cost as much as the work itself.
const smallEnd = 128

// endPeriods cannot be put off like other work: reads would see the old period.
// Once it has copied many rows, it leaves the copying of more to Builds.
func (sp *Space) endPeriods() {
	s, now, level, copied := sp.state, sp.state.now, sp.state.level, 0
	for {
		key, b := sp.dueBoard(sp.schedule.ends)
		if b == nil {
			return
		}
		// Of all that Advance does, only this counts as a write. When the rest is done
		// depends on where a State was loaded, and a Watch must mean the same in each.
		s.Begin()
		rows := b.EndCost(now)
		copied += rows
		if sp.Defers(copied) && sp.Defers(rows*smallEnd) {
			job := &Job{Rows: copied, Expiry: key.Expiry(), NextEnd: b.NextEndAfter(now), Run: func(Value) (Value, error) {
				b.EndPeriods(now, level)
				return b, nil
			}}
			_ = key.Build(job) // it cannot fail, and the State's owner finishes it
			continue
		}
		b.EndPeriods(now, level)
		key.Changed()
		key.Schedule(b)
	}
}

func (sp *Space) tidyBoards() {
	for left := freeLimit; left > 0; {
		key, b := sp.dueBoard(sp.schedule.tidying)
		if b == nil {
			return
		}
		left -= b.Tidy(sp.state.now, left)
		key.Schedule(b)
	}
}
