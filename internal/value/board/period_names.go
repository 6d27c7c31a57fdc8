package board

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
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

// findPeriod reads a PERIOD clause: a kind, kind:-n or a label. Nil stands for
// the open period of the first kind.
func (b *Board) findPeriod(name []byte) (periodRef, error) {
	if name == nil {
		return periodRef{0, b.series[0].open}, nil
	}
	p, err := b.parsePeriod(name)
	if err == nil {
		err = b.checkKept(p, name)
	}
	return p, err
}

// parsePeriod returns the period that has a name, be it kept or not.
func (b *Board) parsePeriod(name []byte) (periodRef, error) {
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
		n, ok := b.series[kind].open-min(steps, period.MaxTime), calendar.Kind.Unit == unit && unit != period.Last
		if !isKind {
			n, ok = calendar.ParseLabel(name)
		}
		if ok {
			return periodRef{kind, n}, nil
		}
	}
	if isKind {
		return periodRef{}, errNoPeriod("the board has no PERIOD " + unit.String() + b.itsKinds())
	}
	return periodRef{}, errNoPeriod(fault.Quote(name) + " is not a kind, kind:-n or a label of this board" + b.itsKinds())
}

// itsKinds returns the end of an error about a kind of period that the board lacks.
func (b *Board) itsKinds() string {
	var kinds []string
	for i, kind := range b.schema.def.Periods {
		kinds = append(kinds, kind.Name()+" (now "+b.label(periodRef{i, b.series[i].open})+")")
	}
	return ", and its kinds are " + strings.Join(kinds, ", ")
}

// checkKept returns an error that says why the board lacks a period, if it does.
func (b *Board) checkKept(p periodRef, name []byte) error {
	switch s, calendar := &b.series[p.kind], b.calendar(p.kind); {
	case p.n > s.open && b.phase == over:
		return errNoPeriod(fault.Quote(name) + " is after CLOSES: the last period is " + calendar.Label(s.open))
	case p.n > s.open:
		return errNoPeriod(fault.Quote(name) + " has not begun: the open period is " + calendar.Label(s.open))
	case p.n >= s.first:
		return nil
	case s.first == s.reach && s.first > calendar.At(max(b.schema.def.Opens, 0)), s.open-s.first == b.schema.def.Retain:
		return errNoPeriod(fault.Quote(name) + " is no longer kept, by RETAIN: the oldest period is " + calendar.Label(s.first))
	default:
		return errNoPeriod(fault.Quote(name) + " is before the board's first period, " + calendar.Label(s.first))
	}
}

func errNoPeriod(why string) error { return fmt.Errorf("%w: %s", fault.ErrNoPeriod, why) }
