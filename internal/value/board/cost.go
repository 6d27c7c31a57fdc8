package board

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// Scripts are charged by the counts in this file, so each is the same on every node.
// None may depend on memory, on what Tidy has done, or on how periods are joined in spans.

// looksPerRow is how many periods can be searched for a member in the time that storing a row takes.
const looksPerRow = 4

// RowCost returns how many plain rows take as long to store as one member of a board.
func RowCost(d *boarddef.Definition) int64 {
	const fieldsPerRow = 8
	perKind := 1 + len(d.Fields)/fieldsPerRow
	for i := range d.Fields {
		if d.Fields[i].Group {
			perKind++
		}
	}
	if d.Teams > 0 {
		perKind += 2 // the index by team, and the team's row
	}
	return int64(perKind * len(d.Periods))
}

// WriteCost is RowCost for a change to a member, for which windows may look at all their periods.
func WriteCost(d *boarddef.Definition) int64 {
	rows := RowCost(d)
	for _, kind := range d.Periods {
		if kind.Rolling() {
			rows += kind.Count * int64(1+len(d.Fields)) / looksPerRow
		}
	}
	return rows
}

// HideCost returns what hiding or showing a member takes beyond WriteCost.
func (b *Board) HideCost() (rows int64) {
	for i := range b.series {
		s := &b.series[i]
		rows += max(s.open-max(s.notFinal, s.first), 0)
	}
	return rows
}

// RehearsalCost returns what trying out one of several writes takes beyond WriteCost. Under
// CAP that copies the pages which the write changes, and the lists of all pages.
func (b *Board) RehearsalCost() (rows int64) {
	const pageCopies, rowsPerPage = 128, 512
	if b.schema.def.Cap == 0 {
		return 0
	}
	for i := range b.series {
		rows += pageCopies + int64(b.series[i].rows.members.Size()/rowsPerPage)
	}
	return rows
}

// EraseCost returns what looking for a member in every period takes.
func (b *Board) EraseCost() (rows int64) {
	for _, periods := range b.filledPeriods {
		rows += periods
	}
	return 1 + rows/looksPerRow
}

// CopiedByAmend returns how many rows an amendment may copy to give a period rows of its own.
func (b *Board) CopiedByAmend(name []byte) int64 {
	p, err := b.parsePeriod(name)
	if err != nil || !b.keeps(p) || p.n == b.series[p.kind].open || b.rowsOf(p).schema.def.Carry == 0 {
		return 0
	}
	var rows int64
	size := b.rowsOf(p).members.Size()
	for _, n := range []int64{p.n - 1, p.n + 1} {
		if neighbour := (periodRef{p.kind, n}); b.keeps(neighbour) && n < b.series[p.kind].open && b.rowsOf(neighbour).members.Size() == size {
			rows += int64(size)
		}
	}
	return rows
}

// NextCost returns the rows that ending a round handles, and how many of them it copies.
func (b *Board) NextCost() (rows, copied int64) {
	if b.schema.def.KindOf(period.Round) < 0 {
		return 0, 0
	}
	rows = int64(b.RoundCost())
	if b.schema.def.Carry > 0 {
		return rows, rows
	}
	return rows * WriteCost(b.schema.def), 0
}

// KeptRows returns all that a copy of the board has: rows, profiles, marks and
// remembered writes. Rows that periods share count once for each.
func (b *Board) KeptRows(now int64) int64 {
	rows := int64(b.profiles.Size())
	for p, periods := range b.filledPeriods {
		rows += periods * int64(p.members.Size()+p.teams.Size())
	}
	for n := range b.members.Numbers {
		if b.markOf(n) != noMark {
			rows++
		}
	}
	if b.remembered != nil {
		var room table.Words
		room[wordForget] = now
		forgotten := new(b.rememberedTable()).Seek(table.All, table.Probe{Words: room[:rememberedLayout.Width], Terms: 1, After: true})
		rows += int64(b.remembered.Size() - forgotten)
	}
	for i := range b.series {
		rows += int64(len(b.series[i].ends))
	}
	return rows
}

// filledPeriods yields rows that are not empty, with the number of kept periods that have them.
func (b *Board) filledPeriods(yield func(*periodRows, int64) bool) {
	for i := range b.series {
		s := &b.series[i]
		if !s.rows.empty() && !yield(&s.rows, 1) {
			return
		}
		for j := range s.closed.Items {
			closed := &s.closed.Items[j]
			if !closed.empty() && !yield(&closed.periodRows, max(closed.last-max(closed.first, s.first)+1, 0)) {
				return
			}
		}
	}
}
