package board

import (
	"bytes"
	"iter"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A periodRef is a period of a board: a kind, and a number in its series.
type periodRef struct {
	kind int
	n    int64
}

func (b *Board) keeps(p periodRef) bool {
	return 0 <= p.kind && p.kind < len(b.series) && b.series[p.kind].first <= p.n && p.n <= b.series[p.kind].open
}

func (b *Board) isOpen(p periodRef) bool { return p.n == b.series[p.kind].open }

// findPeriod reads a PERIOD clause: a kind, kind:-n or a label. Nil stands for
// the open period of the first kind.
func (b *Board) findPeriod(name []byte) (periodRef, error) {
	if name == nil {
		return periodRef{0, b.series[0].open}, nil
	}
	word, back, relative := bytes.Cut(name, []byte(":-"))
	unit, isKind := period.ParseUnit(word)
	var steps int64
	if relative {
		var fit number.Fit
		steps, fit = number.Int.Parse(back)
		isKind = isKind && fit == number.Fits && steps >= 0 && strconv.FormatInt(steps, 10) == string(back)
	}
	for kind := range b.series {
		calendar := b.calendar(kind)
		n, ok := b.series[kind].open-steps, calendar.Kind.Unit == unit
		if !isKind {
			n, ok = calendar.ParseLabel(name)
		}
		if p := (periodRef{kind, n}); ok && b.keeps(p) {
			return p, nil
		}
	}
	return periodRef{}, fault.ErrNoPeriod
}

// A Period describes a period that is kept.
type Period struct {
	Unit             period.Unit
	Label            string
	Start, End       int64 // Unix milliseconds
	HasStart, HasEnd bool
	Rows             int
}

// PeriodCount returns the number of periods that are kept, open ones too.
func (b *Board) PeriodCount() (n int) {
	for i := range b.series {
		n += int(b.series[i].open - b.series[i].first + 1)
	}
	return n
}

// Periods yields them: kinds in the order declared, newest first within a kind.
func (b *Board) Periods() iter.Seq[Period] {
	return func(yield func(Period) bool) {
		for kind := range b.series {
			s := &b.series[kind]
			for n := s.open; n >= s.first; n-- {
				if !yield(b.describe(kind, n)) {
					return
				}
			}
		}
	}
}

// Recent returns the newest periods of each kind, up to most of each.
func (b *Board) Recent(most int) []Period {
	var periods []Period
	for kind := range b.series {
		s := &b.series[kind]
		for n := s.open; n >= max(s.first, s.open-int64(most)+1); n-- {
			periods = append(periods, b.describe(kind, n))
		}
	}
	return periods
}

func (b *Board) describe(kind int, n int64) Period {
	calendar := b.calendar(kind)
	p := Period{Unit: calendar.Kind.Unit, Label: calendar.Label(n), Rows: b.series[kind].rowsOf(n).members.Len(table.All)}
	p.Start, p.HasStart = calendar.Start(n)
	p.End, p.HasEnd = calendar.End(n)
	return p
}
