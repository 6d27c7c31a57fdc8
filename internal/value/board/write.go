package board

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
)

// A Condition is the IF of a write.
type Condition uint8

// The conditions.
const (
	Always Condition = iota
	IfBetter
	IfNew
	IfExists
)

// allows judges the conditions that depend only on whether there is a row.
func (c Condition) allows(exists bool) bool {
	if exists {
		return c != IfNew
	}
	return c != IfExists
}

// MaxPassed is the highest Write.WithPassed.
const MaxPassed = 1000

// A Write is LB.WRITE. To use one again, assign the whole struct.
type Write struct {
	Member       []byte
	Updates      []Update
	Expectations []Expectation
	If           Condition
	HasToken     bool
	Token        []byte
	WithRow      bool
	HasAt        bool
	At           int64 // Unix milliseconds

	// These count only with WithRow.
	WithPassed  int // how many, or 0
	WithPeriods bool

	// A Warmer leaves here what it has worked out, so that it is not done twice.
	preparedFor *schema
	hash        dict.Hash
	edits       [6]edit
}

// prepare checks w against a schema, and returns its edits in room.
func (w *Write) prepare(s *schema, room []edit) ([]edit, error) {
	if err := CheckMembers(s.def, w.Member); err != nil {
		return nil, err
	}
	w.hash = dict.HashOf(w.Member)
	return s.resolve(w.Updates, room[:0])
}

// prepareInPlace keeps the edits in w, and reports whether they fit and are valid.
func (w *Write) prepareInPlace(s *schema) bool {
	w.preparedFor = nil
	if len(w.Updates) > len(w.edits) {
		return false
	}
	_, err := w.prepare(s, w.edits[:])
	if err == nil {
		w.preparedFor = s
	}
	return err == nil
}

// takeEdits returns w's edits, which it prepares unless a Warmer has just done so.
func (w *Write) takeEdits(s *schema, room []edit) ([]edit, error) {
	prepared := w.preparedFor == s
	w.preparedFor = nil
	if prepared {
		return w.edits[:len(w.Updates)], nil
	}
	return w.prepare(s, room)
}

// Write applies w to the open periods, or to those that hold its time, and reports whether it changed any.
func (b *Board) Write(w *Write, now int64, c *Change) (changed bool, err error) {
	wr := b.newWriter()
	changed, err = wr.write(w, now, c)
	wr.release()
	return changed, err
}

// accept checks the arguments of a write, and makes it the one that wr works on.
func (wr *writer) accept(w *Write) (err error) {
	s := wr.board.schema
	wr.updates = w.Updates
	wr.edits, err = w.takeEdits(s, wr.room[:])
	switch {
	case err != nil:
		return err
	case w.WithPassed < 0 || w.WithPassed > MaxPassed:
		return fault.Invalid(fmt.Sprintf("WITHPASSED takes a number from 1 to %d, not %d", MaxPassed, w.WithPassed))
	case w.If != Always && wr.onlyProfile():
		return fault.Invalid("a write of nothing but PROFILE fields takes no IF")
	case w.HasAt && wr.onlyProfile():
		return fault.Invalid("a write of nothing but PROFILE fields takes no AT")
	case len(w.Expectations) > 0:
		wr.expected, err = s.resolveExpectations(w.Expectations, wr.expected[:0])
	}
	return err
}

func (wr *writer) write(w *Write, now int64, c *Change) (changed bool, err error) {
	if err := wr.accept(w); err != nil {
		return false, err
	}
	if err := w.checkAt(now); err != nil {
		return false, err
	}
	if !w.HasToken {
		return wr.apply(w, now, c)
	}
	return wr.board.once(w.Token, wr.requestOf(w, now), now, Step{Write: w, Change: c}, func() (bool, error) { return wr.apply(w, now, c) })
}

func (wr *writer) planWrite(w *Write, now int64) error {
	if err := wr.aim(w, now); err != nil {
		return err
	}
	return wr.plan(w.Member, w.hash, w.If)
}

// apply plans a write that has been accepted, makes it, and describes it in c.
func (wr *writer) apply(w *Write, now int64, c *Change) (changed bool, err error) {
	if err := wr.planWrite(w, now); err != nil {
		return false, err
	}
	c.reset()
	if w.WithRow {
		wr.describeBefore(w, c)
	}
	changed = wr.carryOut()
	first := &wr.plans[0]
	c.Changed, c.Rank = first.changed, wr.rank(first, first.member.words)
	if w.WithRow {
		wr.describeAfter(w, c)
	}
	return changed, nil
}
