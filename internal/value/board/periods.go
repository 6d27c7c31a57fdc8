package board

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"strings"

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
		if ok {
			return periodRef{kind, n}, b.checkKept(periodRef{kind, n}, name)
		}
	}
	var kinds []string
	for kind := range b.series {
		calendar := b.calendar(kind)
		kinds = append(kinds, calendar.Kind.Unit.String()+" (now "+calendar.Label(b.series[kind].open)+")")
	}
	has := ", and its kinds are " + strings.Join(kinds, ", ")
	if isKind {
		return periodRef{}, errNoPeriod("the board has no PERIOD " + unit.String() + has)
	}
	return periodRef{}, errNoPeriod(fault.Quote(name) + " is not a kind, kind:-n or a label of this board" + has)
}

// checkKept returns an error that says why the board lacks a period, if it does.
func (b *Board) checkKept(p periodRef, name []byte) error {
	switch s, calendar := &b.series[p.kind], b.calendar(p.kind); {
	case p.n > s.open:
		return errNoPeriod(fault.Quote(name) + " has not begun: the open period is " + calendar.Label(s.open))
	case p.n >= s.first:
		return nil
	case s.open-s.first == b.schema.def.Retain:
		return errNoPeriod(fault.Quote(name) + " is no longer kept, by RETAIN: the oldest period is " + calendar.Label(s.first))
	default:
		return errNoPeriod(fault.Quote(name) + " is before the board's first period, " + calendar.Label(s.first))
	}
}

func errNoPeriod(why string) error { return fmt.Errorf("%w: %s", fault.ErrNoPeriod, why) }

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
