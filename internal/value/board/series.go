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
	rows        periodRows        // of the open period
	closed      paged.Slice[span] // oldest first; periods without rows have none
}

// periodRows is what a period holds, be it open or closed.
type periodRows struct {
	schema         *schema
	members, teams *table.Rows // nil until there is a row
	leagues        leagues

	// idle says that the rows are as CARRY made them. It only saves work: the next
	// period would start with the same rows.
	idle bool
}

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

// rowsOf returns the rows of a period that is kept.
func (s *series) rowsOf(n int64) periodRows {
	if n == s.open {
		return s.rows
	}
	if i, ok := s.search(n); ok {
		return s.closed.Items[i].periodRows
	}
	return periodRows{schema: s.rows.schema}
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
