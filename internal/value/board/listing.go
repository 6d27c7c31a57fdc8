package board

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A Period describes a period that is kept.
type Period struct {
	period.Kind
	Label            string
	Start, End       int64 // Unix milliseconds
	HasStart, HasEnd bool
	Final            bool
	Rows             int
}

// A Listing is the clauses of LB.PERIODS. The zero value lists every period.
type Listing struct {
	Kind     []byte // or nil
	Final    bool
	HasCount bool
	Count    int // -1 for all
}

// maxListed is the most periods of a board with PERIOD every that are listed without
// a count. Such a board can have millions, which cost nothing until they are listed.
const maxListed = 100_000

// Periods returns how many periods a listing has, and yields them: kinds in the order
// declared, newest first within a kind.
func (b *Board) Periods(l Listing) (count int, periods iter.Seq[Period], err error) {
	if l.Kind != nil && !slices.ContainsFunc(b.schema.def.Periods, l.lists) {
		return 0, nil, errNoPeriod("the board has no PERIOD " + fault.Quote(l.Kind) + b.itsKinds())
	}
	for kind := range b.series {
		oldest, newest := b.listed(kind, &l)
		count += int(max(newest-oldest+1, 0))
	}
	switch {
	case l.HasCount && l.Count >= 0:
		count = min(count, l.Count)
	case !l.HasCount && count > maxListed && b.schema.def.KindOf(period.Every) >= 0:
		return 0, nil, fault.Invalid(fmt.Sprintf("the list would have %d periods, which is more than %d: give a COUNT", count, maxListed))
	}
	return count, func(yield func(Period) bool) {
		left := count
		for kind := range b.series {
			for oldest, n := b.listed(kind, &l); n >= oldest; n, left = n-1, left-1 {
				if left == 0 || !yield(b.describe(kind, n)) {
					return
				}
			}
		}
	}, nil
}

func (l *Listing) lists(kind period.Kind) bool {
	return l.Kind == nil || strings.EqualFold(kind.Name(), string(l.Kind))
}

// listed returns the numbers of one kind's periods that a listing has, but for its count.
func (b *Board) listed(kind int, l *Listing) (oldest, newest int64) {
	switch s := &b.series[kind]; {
	case !l.lists(b.schema.def.Periods[kind]):
		return 1, 0
	case l.Final && !b.isFinal(b.lastOf(periodRef{kind, s.open})):
		return s.first, s.notFinal - 1
	default:
		return s.first, s.open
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
	p := periodRef{kind, n}
	start, end := b.startOf(p), b.endOf(p)
	return Period{
		Kind: b.schema.def.Periods[kind], Label: b.label(p), Final: b.isFinal(b.lastOf(p)), Rows: b.rowsOf(p).members.Len(table.All),
		Start: start, HasStart: start != period.Always, End: end, HasEnd: end != period.Never,
	}
}
