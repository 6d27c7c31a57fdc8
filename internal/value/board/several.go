package board

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Step is one of several writes that are made all or none: a ROW of LB.MWRITE.
type Step struct {
	Key    []byte
	Board  *Board
	Write  *Write
	Change *Change

	Changed bool // set by WriteAll if the step has changed its board
}

// RowError returns err as the error of the step with an index.
func RowError(index int, err error) error { return fmt.Errorf("row %d: %w", index+1, err) }

// CheckStep returns an error if the arguments of w do not suit a Step on b.
func (b *Board) CheckStep(w *Write, now int64) error {
	if w.HasToken {
		return fault.Invalid("a write of several rows has one ID, and its rows have none")
	}
	wr := b.newWriter()
	defer wr.release()
	return cmp.Or(wr.accept(w), w.checkAt(now))
}

// WriteAll makes the writes of one or more steps in order, all or none. Each has
// passed CheckStep. The first step's board holds the token, if there is one.
func WriteAll(steps []Step, hasToken bool, token []byte, now int64) error {
	if err := checkDistinct(steps); err != nil {
		return err
	}
	holder := steps[0].Board
	var asked request
	if hasToken {
		asked = requestOfSteps(steps)
		if repeated, err := holder.recall(token, asked, now, steps); repeated || err != nil {
			return err
		}
	}
	if err := rehearseSteps(steps, now); err != nil {
		return err
	}
	for i := range steps {
		s := &steps[i]
		s.Changed, _ = s.Board.Write(s.Write, now, s.Change) // the rehearsal has shown that it succeeds
	}
	if hasToken {
		holder.remember(token, asked, now, steps)
	}
	return nil
}

// checkDistinct returns an error if two steps write the same row.
func checkDistinct(steps []Step) error {
	order := make([]int, 0, 16)
	for i := range steps {
		order = append(order, i)
	}
	compare := func(i, j int) int {
		if byKey := bytes.Compare(steps[i].Key, steps[j].Key); byKey != 0 {
			return byKey
		}
		return bytes.Compare(steps[i].Write.Member, steps[j].Write.Member)
	}
	slices.SortStableFunc(order, compare)
	for n := 1; n < len(order); n++ {
		if i, j := order[n-1], order[n]; compare(i, j) == 0 {
			return RowError(j, fault.Invalid(fmt.Sprintf("member %s of %s is written twice, first in row %d: join the two",
				fault.Quote(steps[j].Write.Member), fault.Quote(steps[j].Key), i+1)))
		}
	}
	return nil
}

func rehearseSteps(steps []Step, now int64) error {
	var r rehearsal
	defer r.end()
	for i, s := range steps {
		err := r.try(s.Board, func(wr *writer) error {
			_ = wr.accept(s.Write) // CheckStep has had no error
			return wr.planWrite(s.Write, now)
		})
		if err != nil {
			return RowError(i, err)
		}
	}
	return nil
}
