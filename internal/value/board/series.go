package board

import (
	"cmp"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// A series is the periods of one kind, which have consecutive numbers.
type series struct {
	first, open int64             // the oldest period that is kept, and the newest
	rows        periodRows        // of the newest period, which is open until CLOSES
	closed      paged.Slice[span] // oldest first; periods without rows need none

	// These may lie before first, among the periods from before the board.
	reach    int64 // the oldest period that has never been beyond RETAIN
	notFinal int64 // the oldest period that is not final; it may be open + 1

	// ends has, for rounds, when the latest ended, oldest first. It only grows at its end
	// and shrinks at its start, so a frozen board can share it.
	ends []int64
}

// startSeries gives a kind its first period, the one that holds now. age must follow.
func (b *Board) startSeries(kind int, now int64) {
	s := &b.series[kind]
	*s = series{open: 1, rows: periodRows{schema: b.schema}} // 1 is the first round
	s.open = b.periodAt(kind, now)
	s.first, s.reach = s.open, b.fullReach(kind)
}

// periodRows is what a period holds, be it open or closed.
type periodRows struct {
	schema         *schema
	members, teams *table.Rows // nil until there is a row
	leagues        leagues

	// idle says that the rows are as CARRY made them. It only saves work: the next
	// period would start with the same rows.
	idle bool
	// reorderings counts the amendments of a final period under TIES MEMBER. See cursor.
	reorderings uint32
}

func (p *periodRows) empty() bool { return p.members.Size()+p.teams.Size() == 0 }

// A span is a run of closed periods with the same rows. It is longer than one
// only under CARRY, while nobody writes.
type span struct {
	first, last int64
	periodRows
}

// search returns the index of the span that has period n, or else of the next.
func (s *series) search(n int64) (int, bool) {
	spans := s.closed.Items
	i, _ := slices.BinarySearchFunc(spans, n, func(s span, n int64) int { return cmp.Compare(s.last, n) })
	return i, i < len(spans) && spans[i].first <= n
}

// storedRows returns the rows of a period, for reading, or nil if it is as if never
// written. So is a final period that has lost all its rows.
func (b *Board) storedRows(p periodRef) *periodRows {
	s := &b.series[p.kind]
	rows := &s.rows
	if p.n != s.open {
		i, ok := s.search(p.n)
		if !ok {
			return nil
		}
		rows = &s.closed.Items[i].periodRows
	}
	if b.isFinal(p) && rows.empty() {
		return nil
	}
	return rows
}

// rowsOf returns the rows of any period, for reading.
func (b *Board) rowsOf(p periodRef) *periodRows { return cmp.Or(b.storedRows(p), &b.schema.noRows) }

// editStored returns, for writing, the rows of the newest period or of one that has a
// span. They are those of all the periods in that span.
func (b *Board) editStored(p periodRef) *periodRows {
	s := &b.series[p.kind]
	if p.n == s.open {
		return &s.rows
	}
	i, _ := s.search(p.n)
	return &s.closed.Edit(b.epochs)[i].periodRows
}

// editPeriod returns, for writing, rows that are one period's alone. A period from before
// the board is kept from now on.
func (b *Board) editPeriod(p periodRef) *periodRows {
	s := &b.series[p.kind]
	if p.n != s.open {
		b.giveOwnSpan(s, p.n)
	}
	rows := b.editStored(p)
	if b.isFinal(p) && rows.empty() {
		b.dropPeriod(rows)
		*rows = periodRows{schema: b.schema, reorderings: rows.reorderings}
	}
	s.first, rows.idle = min(s.first, p.n), false
	return rows
}

// giveOwnSpan sees to it that a closed period has a span, and shares it with no other.
func (b *Board) giveOwnSpan(s *series, n int64) {
	i, found := s.search(n)
	if !found {
		b.insertSpan(s, i, span{n, n, periodRows{schema: b.schema}})
		return
	}
	shared := s.closed.Items[i]
	if shared.first == shared.last {
		return
	}
	// Only CARRY makes such a span, so it has no teams and no leagues.
	part := func(first, last int64) span {
		return span{first, last, periodRows{schema: shared.schema, members: shared.members.Clone(b.epochs), idle: shared.idle}}
	}
	s.closed.Edit(b.epochs)[i] = span{n, n, shared.periodRows}
	if n < shared.last {
		b.insertSpan(s, i+1, part(n+1, shared.last))
	}
	if n > max(shared.first, s.first) {
		b.insertSpan(s, i, part(shared.first, n-1))
	}
}

func (b *Board) insertSpan(s *series, i int, inserted span) {
	s.closed.Items = slices.Insert(s.closed.Edit(b.epochs), i, inserted)
}

// allRows yields the rows of the open periods and of every span, for reading.
func (b *Board) allRows(yield func(*periodRows) bool) {
	for i := range b.series {
		s := &b.series[i]
		if !yield(&s.rows) {
			return
		}
		for j := range s.closed.Items {
			if !yield(&s.closed.Items[j].periodRows) {
				return
			}
		}
	}
}

// memberTable and teamTable return a period's tables, for reading.
func (b *Board) memberTable(p *periodRows) table.Table {
	return table.Table{Rows: p.members, Roster: b.members, GroupNames: b.groups}
}

func (b *Board) teamTable(p *periodRows) table.Table {
	return table.Table{Rows: p.teams, Roster: b.groups}
}

// editMembers and editTeams return a period's tables for writing, and make them
// if need be. A closed period's rows must come from closed.Edit.
func (b *Board) editMembers(p *periodRows) table.Table {
	switch s := p.schema.members; {
	case p.members != nil:
		p.members = p.members.Own()
	case b.schema.named:
		p.members = table.NewNamed(s.Layout, b.epochs)
	default:
		b.ensureMemberRoster()
		p.members = table.NewNumbered(s.Layout, b.epochs)
	}
	return b.memberTable(p)
}

func (b *Board) editTeams(p *periodRows) table.Table {
	if p.teams != nil {
		p.teams = p.teams.Own()
	} else {
		b.ensureGroupRoster()
		p.teams = table.NewNumbered(p.schema.teams.Layout, b.epochs)
	}
	return b.teamTable(p)
}

// dropRows gives up a period's tables in constant time. The names that only they
// refer to are left for the sweep.
func (b *Board) dropRows(members, teams *table.Rows) {
	b.members.Doubt(members.Size())
	b.groups.Doubt(members.NamedGroups() + teams.Size())
	members.Drop()
	teams.Drop()
}

func (b *Board) dropPeriod(p *periodRows) {
	b.dropRows(p.members, p.teams)
	p.leagues.filling.Drop()
}
