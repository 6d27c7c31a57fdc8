package engine

import (
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Change is what a write did in its period of the board's first kind.
type Change struct {
	// Changed says that the row is new, or that a value in it differs.
	Changed bool
	// Rank is the member's rank afterwards, or 0 for none.
	Rank int

	// Given [WithRow], Before is its rank before, or 0 for none, and Row is its
	// row afterwards, if it has one.
	Before int
	Row    *Row

	lists *changeLists // behind a pointer, so that a Change can be compared
}

type changeLists struct {
	passed  []string
	periods []PeriodChange
}

// A PeriodChange is what a write did in the period of one kind.
type PeriodChange struct {
	Label        string // for [View.Period]
	Changed      bool
	Before, Rank int // 0 for none
}

// Passed returns, given [WithPassed], the members that are now behind the row and
// were not before, best first. A write that [ID] repeats has passed none.
func (c Change) Passed() []string {
	if c.lists == nil {
		return nil
	}
	return c.lists.passed
}

// Periods returns, given [WithPeriods], what the write did in each kind of period.
func (c Change) Periods() []PeriodChange {
	if c.lists == nil {
		return nil
	}
	return c.lists.periods
}

// A rowWrite is an operation with the memory for its arguments.
type rowWrite struct {
	op.WriteRow
	operands []byte
}

var rowWrites = sync.Pool{New: func() any { return new(rowWrite) }}

// Write creates the member's row if there is none, and applies all clauses at
// once, in every open period or, given [At], in those that hold that time.
// Fields that it does not name keep their values.
// Writing numbers to a row that exists does not allocate.
func (b *Board) Write(member string, clauses ...Clause) (Change, error) {
	w := rowWrites.Get().(*rowWrite)
	defer rowWrites.Put(w)
	if err := w.set(b, member, clauses); err != nil {
		return Change{}, err
	}
	if err := b.write(&w.WriteRow); err != nil {
		return Change{}, err
	}
	return changeOf(&w.Result), nil
}

func (w *rowWrite) set(b *Board, member string, clauses []Clause) error {
	w.Key, w.operands = b.key, w.operands[:0]
	w.Write = board.Write{Member: borrow(member), Updates: w.Updates[:0], Expectations: w.Expectations[:0]}
	for i := range clauses {
		c := &clauses[i]
		var err error
		var operand []byte
		switch {
		case c.role == roleUpdate:
			operand, err = w.operand(&b.View, c)
			w.Updates = append(w.Updates, board.Update{Verb: c.verb, Field: borrow(c.field), Value: operand})
		case c.role == roleExpect:
			operand, err = w.operand(&b.View, c)
			w.Expectations = append(w.Expectations, board.Expectation{Field: borrow(c.field), Value: operand})
		case c.role == roleWithPassed && c.bits != 0 && w.WithPassed == 0:
			w.WithRow, w.WithPassed = true, int(c.bits)
		case c.role == roleWithPeriods:
			w.WithRow, w.WithPeriods = true, true
		case c.role == roleIf && w.If == board.Always:
			w.If = c.when
		case c.role == roleID && !w.HasToken:
			w.HasToken, w.Token = true, borrow(c.text)
		case c.role == roleAt && !w.HasAt:
			w.HasAt, w.At = true, int64(c.bits)
		case c.role == roleWithRow:
			w.WithRow = true
		default:
			err = fault.Invalid("a write has at most one condition, one ID, one At and one WithPassed, which is not 0, and no zero Clause")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// operand returns a clause's operand as a client would have sent it, in w's memory.
func (w *rowWrite) operand(v *View, c *Clause) (operand []byte, err error) {
	start, inSeconds := len(w.operands), false
	if c.duration {
		inSeconds, err = v.holdsSeconds(c.field)
	}
	if inSeconds {
		w.operands = seconds(time.Duration(c.bits)).Append(w.operands)
	} else {
		w.operands = c.appendOperand(w.operands)
	}
	return w.operands[start:], err
}

// holdsSeconds reports whether the board has a Duration field of that name, or the
// view's period does, which may have kept it from an earlier definition.
func (v *View) holdsSeconds(field string) (duration bool, err error) {
	isDuration := func(d *boarddef.Definition) bool {
		i := d.FieldIndex(borrow(field))
		return i >= 0 && d.Fields[i].Duration
	}
	err = v.readBoard(func(b *board.Board) error {
		duration = isDuration(b.Definition())
		if !duration && v.query.Period != nil {
			period := new(board.View)
			duration = period.Open(b, board.Query{Period: v.query.Period}) == nil && isDuration(period.Definition())
		}
		return nil
	})
	return duration, err
}

func changeOf(result *board.Change) Change {
	c := Change{Changed: result.Changed, Before: result.Before, Rank: result.Rank}
	if result.HasRow {
		c.Row = new(newRow(&result.Row))
	}
	if len(result.Passed)+len(result.Periods) > 0 {
		c.lists = &changeLists{passed: append([]string(nil), result.Passed...)}
		for _, p := range result.Periods {
			c.lists.periods = append(c.lists.periods, PeriodChange(p))
		}
	}
	return c
}
