package board

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A series is the periods of one kind, which have consecutive numbers.
type series struct {
	kind        period.Kind
	first, open int64 // the oldest period that is kept, and the newest

	members, teams *table.Table // of the open period; nil until it has a row
	closed         []span       // oldest first; periods without rows have none

	// idle says that the open period is as CARRY made it.
	idle bool
}

// A span is a run of closed periods with the same rows. It is longer than one
// only under CARRY, while nobody writes.
type span struct {
	first, last    int64
	members, teams *table.Closed
	// carried says that members are the rows of an earlier period, and that
	// these periods have them at zero.
	carried bool
}

func (s *span) rows() table.Rows {
	if s.carried {
		return s.members.Carried()
	}
	return s.members.Rows()
}

func (b *Board) calendar(s *series) period.Calendar {
	return period.Calendar{Kind: s.kind, Zone: b.zone}
}

// Zone returns the rules by which the board's periods end.
func (b *Board) Zone() *period.Zone { return b.zone }

// SetZone replaces those rules with others that agree with them so far.
func (b *Board) SetZone(zone *period.Zone) { b.zone = zone }

// NextEnd returns when the next period ends, or math.MaxInt64.
func (b *Board) NextEnd() int64 {
	next := int64(math.MaxInt64)
	for i := range b.series {
		if end, ok := b.calendar(&b.series[i]).End(b.series[i].open); ok {
			next = min(next, end)
		}
	}
	return next
}

// EndPeriods opens the periods that hold now, however many have been missed.
// It appends to closed the rows that are now ready to be compacted.
func (b *Board) EndPeriods(now int64, closed []*table.Base) []*table.Base {
	for i := range b.series {
		s := &b.series[i]
		open := b.calendar(s).At(now)
		if open <= s.open {
			continue
		}
		ended := s.end(open, b.def.Carry > 0)
		if b.def.Retain != boarddef.RetainAll && open-s.first > b.def.Retain {
			s.dropBefore(open - b.def.Retain)
		}
		for _, c := range [...]*table.Closed{ended.members, ended.teams} {
			if c != nil && len(s.closed) > 0 {
				closed = append(closed, c.Base())
			}
		}
	}
	return closed
}

// end closes the open period and opens the given one. It returns the span of
// rows that it has closed, if any.
func (s *series) end(open int64, carry bool) (ended span) {
	if n := len(s.closed); !s.idle || n == 0 || s.closed[n-1].last != s.open-1 {
		ended = span{first: s.open, last: s.open, members: s.members.Close(), teams: s.teams.Close()}
		if ended.members != nil || ended.teams != nil {
			s.closed = append(s.closed, ended)
		}
		if carry && s.members.Size() > 0 {
			s.members = s.members.Carry()
		} else {
			s.members, s.teams = nil, nil
		}
		s.open++
		s.idle = carry && ended.members != nil
	}
	if s.idle && s.open < open {
		if last := &s.closed[len(s.closed)-1]; last.carried {
			last.last = open - 1
		} else {
			s.closed = append(s.closed, span{first: s.open, last: open - 1, members: last.members, carried: last.members != nil})
		}
	}
	s.open = open
	return ended
}

func (s *series) dropBefore(first int64) {
	s.first = first
	i, _ := s.search(first)
	clear(s.closed[:i])
	s.closed = s.closed[i:]
}

// search returns the index of the span that has period n, or else of the next.
func (s *series) search(n int64) (int, bool) {
	i, _ := slices.BinarySearchFunc(s.closed, n, func(s span, n int64) int { return cmp.Compare(s.last, n) })
	return i, i < len(s.closed) && s.closed[i].first <= n
}

// rows returns the rows of the members, or teams, of a period that is kept.
func (s *series) rows(n int64, teams bool) table.Rows {
	if n == s.open {
		if teams {
			return s.teams
		}
		return s.members
	}
	switch i, ok := s.search(n); {
	case !ok:
		return (*table.Table)(nil)
	case teams:
		return s.closed[i].teams.Rows()
	default:
		return s.closed[i].rows()
	}
}

// sharesRows reports whether span i has the rows of the one before.
func (s *series) sharesRows(i int) bool { return s.closed[i].carried && i > 0 }

func (s *series) memory() int {
	n := int(unsafe.Sizeof(*s)) + s.members.Memory() + s.teams.Memory() + len(s.closed)*int(unsafe.Sizeof(span{}))
	for i, c := range s.closed {
		if !s.sharesRows(i) {
			n += c.members.Memory() + c.teams.Memory()
		}
	}
	return n
}

// A periodRef is a period of a board: a series and a number in it.
type periodRef struct {
	series int
	n      int64
}

func (b *Board) keeps(p periodRef) bool {
	return 0 <= p.series && p.series < len(b.series) && b.series[p.series].first <= p.n && p.n <= b.series[p.series].open
}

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
	for i := range b.series {
		s := &b.series[i]
		n, ok := s.open-steps, s.kind.Unit == unit
		if !isKind {
			n, ok = b.calendar(s).ParseLabel(name)
		}
		if p := (periodRef{i, n}); ok && b.keeps(p) {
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
		for i := range b.series {
			s := &b.series[i]
			for n := s.open; n >= s.first; n-- {
				if !yield(b.describe(s, n)) {
					return
				}
			}
		}
	}
}

// Recent returns the newest periods of each kind, up to most of each.
func (b *Board) Recent(most int) []Period {
	var periods []Period
	for i := range b.series {
		s := &b.series[i]
		for n := s.open; n >= max(s.first, s.open-int64(most)+1); n-- {
			periods = append(periods, b.describe(s, n))
		}
	}
	return periods
}

func (b *Board) describe(s *series, n int64) Period {
	calendar := b.calendar(s)
	p := Period{Unit: s.kind.Unit, Label: calendar.Label(n), Rows: s.rows(n, false).Len(table.All)}
	p.Start, p.HasStart = calendar.Start(n)
	p.End, p.HasEnd = calendar.End(n)
	return p
}
