package op

import (
	"cmp"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A Heavy is an Op whose time can grow with the data, and not just with its
// arguments. One that has many rows to handle is logged in a batch of its own, so
// that it can leave them to a state.Job, or at least let others run after it.
type Heavy interface {
	// Rows returns about how many rows Apply would handle at present. It only reads,
	// takes little time, and has no effect on the outcome.
	Rows(*state.Space) int
}

// BuildFor returns an unfinished Build that must finish before o is applied in
// space, or nil. An Op that names no key may use any, in any space.
func BuildFor(o Op, space *state.Space) *state.Build {
	switch o := o.(type) {
	case *Copy:
		return cmp.Or(space.BuildAt(o.From), o.toSpace(space).BuildAt(o.To))
	case *Move:
		return cmp.Or(space.BuildAt(o.Key), space.State().Space(o.ToSpace).BuildAt(o.Key))
	}
	keys := o.Summary().Keys
	if len(keys) == 0 {
		return space.State().OldestBuild()
	}
	return space.BuildAt(keys...)
}

// rowsIn returns the size of a key's value, counted in rows of a usual size.
func rowsIn(space *state.Space, name []byte) int {
	const rowBytes = 64
	key := space.Find(name)
	if !key.Exists() {
		return 0
	}
	return key.Value().Memory() / rowBytes
}

// rowsInRange returns how many rows of a key a query selects.
func rowsInRange(space *state.Space, name []byte, q *zset.Query) int {
	set, err := space.SortedBy(name, q.By)
	if err != nil {
		return 0
	}
	from, to := q.Positions(set)
	return to - from
}

// Rows implements Heavy.
func (o *Copy) Rows(space *state.Space) int { return rowsIn(space, o.From) }

// Rows implements Heavy. Renaming takes constant time, but the operations after it
// in a batch can be measured only once the value has its new name.
func (o *Rename) Rows(space *state.Space) int { return rowsIn(space, o.From) }

// Rows implements Heavy, for the same reason as in Rename.
func (o *Move) Rows(space *state.Space) int { return rowsIn(space, o.Key) }

// Rows implements Heavy.
func (o *ZRangeStore) Rows(space *state.Space) int { return rowsInRange(space, o.From, &o.Query) }

// Rows implements Heavy.
func (o *ZRemRange) Rows(space *state.Space) int { return rowsInRange(space, o.Key, &o.Query) }

// Rows implements Heavy.
func (o *ZCombine) Rows(space *state.Space) int {
	inputs, err := space.Inputs(o.Formula.Keys)
	if err != nil {
		return 0
	}
	return o.Formula.Cost(inputs)
}

// Rows implements Heavy.
func (o *ZPop) Rows(space *state.Space) int {
	if o.Count <= 1 {
		return 1
	}
	for _, name := range o.Keys {
		if set, err := space.Sorted(name); err == nil && set.Len() > 0 {
			return o.taken(set)
		}
	}
	return 0
}

// Rows implements Heavy.
func (o *CreateBoard) Rows(space *state.Space) int {
	set, _ := state.Read[*zset.Set](space, o.Key)
	return set.Len()
}

// Rows implements Heavy. Erasing looks into every board, and builds nothing.
func (*Erase) Rows(space *state.Space) int {
	const rowsPerBoard = 4
	return rowsPerBoard * space.BoardCount()
}

// Rows implements Heavy. How much the end of a period takes is not known beforehand.
func (o *SetClock) Rows(space *state.Space) int {
	if o.Time < space.State().NextEnd() {
		return 0
	}
	return math.MaxInt32
}

// nextEnd returns when v ends a period, or state.Never.
func nextEnd(v state.Value) int64 {
	if b, ok := v.(*board.Board); ok {
		return b.NextEnd()
	}
	return state.Never
}
