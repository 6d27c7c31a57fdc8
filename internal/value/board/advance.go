package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// NextEnd returns when the board next opens, ends a period or makes one final, or period.Never.
func (b *Board) NextEnd() int64 {
	if b.phase == early {
		return b.schema.def.Opens
	}
	next := int64(period.Never)
	for kind := range b.series {
		s := &b.series[kind]
		if b.phase != over {
			next = min(next, b.endOf(periodRef{kind, s.open}))
		}
		if closed := (periodRef{kind, s.notFinal}); closed.n <= s.open && !b.isOpen(closed) {
			next = min(next, b.endOf(closed)+b.schema.def.GraceMillis())
		}
	}
	return next
}

// NextEndAfter returns what NextEnd will after EndPeriods(now).
func (b *Board) NextEndAfter(now int64) int64 {
	after := *b
	after.series = slices.Clone(b.series)
	for kind := range after.series {
		after.series[kind].open = max(b.series[kind].open, b.periodAt(kind, now))
	}
	after.age(now)
	return after.NextEnd()
}

// EndCost returns about how many rows EndPeriods(now) would have to handle.
func (b *Board) EndCost(now int64) (rows int) {
	if b.schema.def.Carry == 0 && b.schema.windows == nil {
		return 0
	}
	for kind := range b.series {
		if open := b.periodAt(kind, now); open > b.series[kind].open {
			rows += b.advanceCost(kind, open)
		}
	}
	return rows
}

// EndPeriods opens the periods that hold now, however many have been missed, and makes
// final those whose GRACE is over. Below wire.Level2 a period loses its unranked rows as it closes.
func (b *Board) EndPeriods(now int64, level wire.Level) {
	closes := b.phase != over && b.phaseAt(now) == over
	for kind := range b.series {
		s := &b.series[kind]
		if open := b.periodAt(kind, now); open > s.open {
			b.advance(kind, open, level)
		}
		if closes {
			b.compact(&s.rows)
		}
	}
	b.age(now)
	b.sweepSoon()
}

// advanceCost returns about how many rows advance would have to handle.
func (b *Board) advanceCost(kind int, open int64) int {
	if b.schema.def.Carry == 0 {
		return b.slideCost(kind, open)
	}
	return b.series[kind].rows.members.Size()
}

// advance closes the open period of a kind, and opens a later one.
func (b *Board) advance(kind int, open int64, level wire.Level) {
	s, wasOpen := &b.series[kind], b.series[kind].open
	if b.schema.def.Carry > 0 && s.rows.members.Size() > 0 {
		b.carryUntil(s, open, level)
	} else {
		b.closeOpen(s, s.open, nil, level)
	}
	s.open = open
	b.slideWindows(kind, wasOpen)
	b.retain(kind)
}

// closeOpen makes the open rows those of all periods from the open one to last,
// and opens the next period with the rows that CARRY has made, or with none.
func (b *Board) closeOpen(s *series, last int64, carried *table.Rows, level wire.Level) {
	ended := span{s.open, last, s.rows}
	s.open, s.rows = last+1, periodRows{schema: b.schema, members: carried, idle: carried != nil}
	if ended.members != nil && level < wire.Level2 {
		new(b.editMembers(&ended.periodRows)).DeleteUnranked()
	}
	b.compact(&ended.periodRows)
	// The seats that deleted rows have taken in leagues still count for late writes.
	if !ended.empty() || ended.leagues.opened > 0 && b.schema.def.Grace > 0 {
		s.closed.Append(b.epochs, ended)
	}
}

// compact suits a period's tables to being closed.
func (b *Board) compact(p *periodRows) {
	if p.members != nil {
		b.editMembers(p).Compact()
	}
	if p.teams != nil {
		b.editTeams(p).Compact()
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

// retain drops the periods of a kind that are beyond RETAIN.
func (b *Board) retain(kind int) {
	s := &b.series[kind]
	s.reach = max(s.reach, b.fullReach(kind))
	s.first = max(s.first, s.reach)
	if s.ends != nil {
		s.ends = s.ends[int64(len(s.ends))-s.endsNeeded():]
	}
	n, _ := s.search(s.first)
	if n == 0 {
		return
	}
	spans := s.closed.Edit(b.epochs)
	for i := range n {
		b.dropPeriod(&spans[i].periodRows)
	}
	s.closed.Items = slices.Delete(spans, 0, n)
}
