package engine

import (
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A Change is what a write did in the open period of the board's first kind.
type Change struct {
	// Changed says that the row is new, or that a value in it differs.
	Changed bool
	// Rank is the member's rank afterwards, or 0 for none.
	Rank int

	// Given [WithRow], Before is its rank before, or 0 for none, and Row is its
	// row afterwards, if it has one.
	Before int
	Row    *Row
}

// A rowWrite is an operation with the memory for its arguments.
type rowWrite struct {
	op.WriteRow
	operands []byte
}

var rowWrites = sync.Pool{New: func() any { return new(rowWrite) }}

// Write creates the member's row if there is none, and applies all clauses at
// once, in every open period. Fields that it does not name keep their values.
// Writing numbers to a row that exists does not allocate.
func (b *Board) Write(member string, clauses ...Clause) (Change, error) {
	w := rowWrites.Get().(*rowWrite)
	defer rowWrites.Put(w)
	if err := w.set(b, member, clauses); err != nil {
		return Change{}, err
	}
	if err := b.db.write(&w.WriteRow); err != nil {
		return Change{}, err
	}
	return w.change(), nil
}

func (w *rowWrite) set(b *Board, member string, clauses []Clause) error {
	w.Key, w.operands = b.key, w.operands[:0]
	w.Write = board.Write{Member: borrow(member), Updates: w.Updates[:0]}
	for i := range clauses {
		switch c := &clauses[i]; {
		case c.role == roleUpdate:
			start := len(w.operands)
			w.operands = c.appendOperand(w.operands)
			w.Updates = append(w.Updates, board.Update{Verb: c.verb, Field: borrow(c.field), Value: w.operands[start:]})
		case c.role == roleIf && w.If == board.Always:
			w.If = c.when
		case c.role == roleID && !w.HasToken:
			w.HasToken, w.Token = true, borrow(c.text)
		case c.role == roleWithRow:
			w.WithRow = true
		default:
			return fault.Invalid("a write has at most one condition and one ID, and no zero Clause")
		}
	}
	return nil
}

func (w *rowWrite) change() Change {
	c := Change{Changed: w.Result.Changed, Before: w.Result.Before, Rank: w.Result.Rank}
	if w.Result.HasRow {
		c.Row = new(newRow(&w.Result.Row))
	}
	return c
}
