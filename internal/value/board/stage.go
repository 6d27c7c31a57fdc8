package board

import (
	"iter"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A period is open, then closed, and GRACE later final. Each step is scheduled by
// NextEnd and taken by EndPeriods, so a board knows the stage of a period without
// being told the time.

// A phase says where the time stands in relation to OPENS and CLOSES.
type phase uint8

const (
	running phase = iota
	early         // the first periods are open, and take no writes yet
	over          // no period is open; the last of each kind stands in for the open one
)

func (b *Board) phaseAt(ms int64) phase {
	switch d := b.schema.def; {
	case ms < d.Opens:
		return early
	case ms >= d.Closes:
		return over
	}
	return running
}

// checkRunning returns the error for a write at a time in some phase, if there is one.
func (b *Board) checkRunning(at phase) error {
	switch at {
	case early:
		return fault.New(fault.ErrNotOpen, "the board takes no writes before OPENS, "+b.zone.Format(b.schema.def.Opens))
	case over:
		return fault.New(fault.ErrNotOpen, "the board takes no writes from CLOSES on, "+b.zone.Format(b.schema.def.Closes))
	}
	return nil
}

// finalUpTo returns the latest moment that has been GRACE old.
func (b *Board) finalUpTo(now int64) int64 { return max(b.finalFloor, now-b.schema.def.GraceMillis()) }

// age sets the board's phase, and which periods are final. The periods that hold now must be open.
func (b *Board) age(now int64) {
	b.phase = b.phaseAt(now)
	upTo := b.finalUpTo(now)
	for kind := range b.series {
		s := &b.series[kind]
		s.notFinal = b.periodAt(kind, upTo)
		if upTo >= b.schema.def.Closes && !b.isWindow(kind) {
			s.notFinal = s.open + 1
		}
	}
}

func (b *Board) isOpen(p periodRef) bool {
	return p.n == b.series[p.kind].open && (b.phase != over || b.isWindow(p.kind))
}

func (b *Board) isFinal(p periodRef) bool { return p.n < b.series[p.kind].notFinal }

// A scope chooses periods by their stage.
type scope uint8

const (
	openPeriods scope = iota
	notFinalPeriods
	finalPeriods
	allPeriods
)

// numbers returns a scope's periods of one kind, from up to but excluding to.
func (b *Board) numbers(s *series, in scope) (from, to int64) {
	switch {
	case in == notFinalPeriods:
		return s.notFinal, s.open + 1
	case in == finalPeriods:
		return period.Always, s.notFinal
	case in == allPeriods:
		return period.Always, s.open + 1
	case b.phase == over:
		return s.open, s.open
	}
	return s.open, s.open + 1
}

// storedIn yields, for reading, the periods of a scope that can have rows. A span of
// several periods is yielded once, as its last. Windows are in no scope.
func (b *Board) storedIn(in scope) iter.Seq2[periodRef, *periodRows] {
	return func(yield func(periodRef, *periodRows) bool) {
		for kind := range b.series {
			if b.isWindow(kind) {
				continue
			}
			s := &b.series[kind]
			from, to := b.numbers(s, in)
			for i, _ := s.search(from); i < len(s.closed.Items) && s.closed.Items[i].first < to; i++ {
				if span := &s.closed.Items[i]; !yield(periodRef{kind, span.last}, &span.periodRows) {
					return
				}
			}
			if from <= s.open && s.open < to && !yield(periodRef{kind, s.open}, &s.rows) {
				return
			}
		}
	}
}
