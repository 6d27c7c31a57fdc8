package board

import (
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// calendar returns the calendar of one of the board's kinds of period.
func (b *Board) calendar(kind int) period.Calendar {
	return period.Calendar{Kind: b.schema.def.Periods[kind], Zone: b.zone}
}

// Zone returns the rules by which the board's periods end.
func (b *Board) Zone() *period.Zone { return b.zone }

// SetZone replaces those rules with others that agree with them so far.
func (b *Board) SetZone(zone *period.Zone) { b.zone = zone }

// NextEnd returns when the next period ends, or math.MaxInt64.
func (b *Board) NextEnd() int64 {
	return b.firstEnd(func(kind int) int64 { return b.series[kind].open })
}

// NextEndAfter returns what NextEnd will after EndPeriods(now).
func (b *Board) NextEndAfter(now int64) int64 {
	return b.firstEnd(func(kind int) int64 { return max(b.series[kind].open, b.calendar(kind).At(now)) })
}

func (b *Board) firstEnd(open func(kind int) int64) int64 {
	first := int64(math.MaxInt64)
	for kind := range b.series {
		if end, ok := b.calendar(kind).End(open(kind)); ok {
			first = min(first, end)
		}
	}
	return first
}

// EndCost returns about how many rows EndPeriods(now) would have to copy.
func (b *Board) EndCost(now int64) (rows int) {
	if b.schema.def.Carry == 0 {
		return 0
	}
	for kind := range b.series {
		if s := &b.series[kind]; b.calendar(kind).At(now) > s.open {
			rows += s.rows.members.Size()
		}
	}
	return rows
}

// EndPeriods opens the periods that hold now, however many have been missed.
// Below wire.Level2 a period loses its unranked rows as it closes.
func (b *Board) EndPeriods(now int64, level wire.Level) {
	for kind := range b.series {
		s, open := &b.series[kind], b.calendar(kind).At(now)
		if open <= s.open {
			continue
		}
		if b.schema.def.Carry > 0 && s.rows.members.Size() > 0 {
			b.carryUntil(s, open, level)
		} else {
			b.closeOpen(s, s.open, nil, level)
		}
		s.open = open
		if retain := b.schema.def.Retain; retain != boarddef.RetainAll && open-s.first > retain {
			b.dropBefore(s, open-retain)
		}
	}
	b.sweepSoon()
}

// closeOpen makes the open rows those of all periods from the open one to last,
// and opens the next period with the rows that CARRY has made, or with none.
func (b *Board) closeOpen(s *series, last int64, carried *table.Rows, level wire.Level) {
	ended := span{s.open, last, s.rows}
	s.open, s.rows = last+1, periodRows{schema: b.schema, members: carried, idle: carried != nil}
	if ended.members != nil {
		t := b.editMembers(&ended.periodRows)
		if level < wire.Level2 {
			t.DeleteUnranked()
		}
		t.Compact()
	}
	if ended.teams != nil {
		b.editTeams(&ended.periodRows).Compact()
	}
	if ended.members.Size()+ended.teams.Size() > 0 {
		s.closed.Append(b.epochs, ended)
	}
}

// carryUntil ends periods under CARRY until the given one is open. However many
// those are, it copies the rows at most three times: all the periods in which nobody
// wrote have the same rows, and share one span.
func (b *Board) carryUntil(s *series, open int64, level wire.Level) {
	carry := func() *table.Rows {
		t := b.editMembers(&s.rows)
		t.Compact() // before the copy is made, to lower the peak of memory
		return t.Carry()
	}
	for !s.rows.idle && s.open < open {
		b.closeOpen(s, s.open, carry(), level)
		b.requalify(&s.rows)
	}
	switch {
	case s.open == open:
	case s.repeatsLastSpan(level):
		s.closed.Edit(b.epochs)[len(s.closed.Items)-1].last = open - 1
	default:
		b.closeOpen(s, open-1, carry(), level)
	}
}

// requalify applies QUALIFY to the rows that CARRY has just reset. If that ranks or
// unranks any, the next period would not start as this one does.
func (b *Board) requalify(p *periodRows) {
	if p.schema.qualify < 0 {
		return
	}
	t := b.editMembers(p)
	ranked := t.Len(table.All)
	for r := range t.Each {
		p.schema.rank(&t, r, b.markOf(r).hidden)
	}
	// All the rows have the same value in a field that is reset, so none move opposite ways.
	p.idle = ranked == t.Len(table.All)
}

// repeatsLastSpan reports whether the open period, which is idle, would close with
// the same rows as the period before it has.
func (s *series) repeatsLastSpan(level wire.Level) bool {
	if len(s.closed.Items) == 0 {
		return false
	}
	last := &s.closed.Items[len(s.closed.Items)-1]
	lacksUnranked := level >= wire.Level2 && last.members.Size() != s.rows.members.Size()
	return last.idle && last.last == s.open-1 && !lacksUnranked
}

// dropBefore makes first the oldest period that is kept.
func (b *Board) dropBefore(s *series, first int64) {
	s.first = first
	n, _ := s.search(first)
	if n == 0 {
		return
	}
	spans := s.closed.Edit(b.epochs)
	for _, dropped := range spans[:n] {
		b.dropRows(dropped.members, dropped.teams)
		dropped.leagues.filling.Drop()
	}
	s.closed.Items = slices.Delete(spans, 0, n)
}
