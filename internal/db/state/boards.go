package state

import (
	"iter"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A schedule is the boards of a space, and when each next needs attention.
type schedule struct {
	times   map[string]*dueTimes
	keys    deadlines // all at time 0, which leaves them in their own order
	ends    deadlines // of periods
	forgets deadlines // of remembered writes
}

type dueTimes struct{ end, forget int64 }

// set enters a board's deadlines. A nil board takes the key off the schedule.
func (a *schedule) set(key []byte, b *board.Board) {
	old, next := a.times[string(key)], dueTimes{Never, Never}
	if b != nil {
		next = dueTimes{b.NextEnd(), b.NextForget()}
	}
	if old == nil {
		if a.times == nil {
			a.times = map[string]*dueTimes{}
		}
		old = &dueTimes{Never, Never}
		a.times[string(key)] = old
		a.keys.move(key, Never, 0)
	}
	a.ends.move(key, old.end, next.end)
	a.forgets.move(key, old.forget, next.forget)
	*old = next
	if b == nil {
		delete(a.times, string(key))
		a.keys.move(key, 0, Never)
	}
}

// Schedule must follow a change to when the key's board ends a period or
// forgets a write.
func (k *Key) Schedule(b *board.Board) {
	sp := k.space
	sp.schedule.set(k.name, b)
	sp.state.due = min(sp.state.due, sp.schedule.ends.next())
	sp.state.tidyAt = min(sp.state.tidyAt, sp.schedule.forgets.next())
}

// unschedule must precede the loss of a stored key's value.
func (k *Key) unschedule() {
	if _, isBoard := k.space.keys.Value(k.id).(*board.Board); isBoard {
		k.space.schedule.set(k.name, nil)
	}
}

// Board returns the board under a key, for reading.
func (sp *Space) Board(name []byte) (*board.Board, error) {
	return asBoard(sp.value(name))
}

// EditBoard is Edit for a key that must hold a board.
func (k *Key) EditBoard() (*board.Board, error) { return asBoard(k.Edit()) }

func asBoard(v Value) (*board.Board, error) {
	if v == nil {
		return nil, fault.ErrNoBoard
	}
	return As[*board.Board](v)
}

// Boards returns the keys that hold boards, in order.
func (sp *Space) Boards() []Key { return slices.Collect(sp.BoardsFrom("")) }

// BoardsFrom yields those that do not sort before start. They must not be deleted meanwhile.
func (sp *Space) BoardsFrom(start string) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for name := range sp.schedule.keys.from(deadline{0, start}) {
			if key := sp.Find([]byte(name)); key.Exists() && !yield(key) {
				return
			}
		}
	}
}

// attend calls do for each board whose time in a list has come, until it is false.
func (sp *Space) attend(list *deadlines, do func(*Key, *board.Board) bool) {
	for more := true; more; {
		name, ok := list.due(sp.state.now)
		if !ok {
			return
		}
		key := sp.Find([]byte(name))
		b, err := key.EditBoard()
		if err != nil { // it has expired
			key.Delete()
			continue
		}
		more = do(&key, b)
		sp.schedule.set(key.name, b)
	}
}

// endPeriods cannot be put off like other work: reads would see the old period.
func (sp *Space) endPeriods() {
	s := sp.state
	sp.attend(&sp.schedule.ends, func(key *Key, b *board.Board) bool {
		// Of all that Advance does, only this counts as a write. When the rest is done
		// depends on where a State was loaded, and a Watch must mean the same in each.
		s.Begin()
		s.closed = b.EndPeriods(s.now, s.closed)
		key.Changed()
		return true
	})
}

func (sp *Space) forgetWrites() {
	left := freeLimit
	sp.attend(&sp.schedule.forgets, func(_ *Key, b *board.Board) bool {
		left -= b.Forget(sp.state.now, left)
		return left > 0
	})
}

// HasClosed reports whether TakeClosed would return anything.
func (s *State) HasClosed() bool { return len(s.closed) > 0 }

// TakeClosed returns the rows of the periods that have ended since the last
// call, for the caller to compact.
func (s *State) TakeClosed() (closed []*table.Base) {
	closed, s.closed = s.closed, nil
	return closed
}
