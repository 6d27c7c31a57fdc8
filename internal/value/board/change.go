package board

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// A Change is what a Write did in its period of the first kind. A rank of
// 0 is no rank.
type Change struct {
	Changed      bool
	Before, Rank int // Before is given WithRow
	// Row, given WithRow, is the member's row if HasRow. Its memory is the
	// Change's own, but for Member, which is the Write's.
	HasRow bool
	Row    Row

	Passed  []string       // given WithPassed
	Periods []PeriodChange // given WithPeriods
}

// A PeriodChange is what a Write did in the period of one kind.
type PeriodChange struct {
	Label        string
	Changed      bool
	Before, Rank int
}

// reset makes c the Change of a write that found no row and made none.
func (c *Change) reset() {
	c.Changed, c.Before, c.Rank, c.HasRow = false, 0, 0, false
	c.Passed, c.Periods = c.Passed[:0], c.Periods[:0]
}

// rank returns the rank that a plan's row has if these are its words, or 0.
func (wr *writer) rank(p *plan, words []int64) int {
	if !p.member.exists {
		return 0
	}
	wr.table = wr.board.memberTable(p.rows)
	return p.rows.schema.members.rankOf(&wr.table, p.member.row, words)
}

// position returns where a plan's row stands. One with no position is behind all.
func (p *plan) position() int {
	if p.member.exists {
		if position, ok := p.rows.members.Position(table.All, p.member.row); ok {
			return position
		}
	}
	return p.rows.members.Len(table.All)
}

// describeBefore fills in what c says of the rows before a write that is planned.
func (wr *writer) describeBefore(w *Write, c *Change) {
	first := &wr.plans[0]
	c.Before = wr.rank(first, first.member.old)
	if w.WithPassed > 0 {
		wr.positionBefore = first.position()
	}
	for kind := 0; w.WithPeriods && kind < len(wr.board.series); kind++ {
		if p := &wr.plans[kind]; !p.skipped {
			c.Periods = append(c.Periods, PeriodChange{Label: wr.board.label(p.period), Before: wr.rank(p, p.member.old)})
		}
	}
}

// describeAfter fills in the rest of a write WithRow, once it has been made.
func (wr *writer) describeAfter(w *Write, c *Change) {
	first := &wr.plans[0]
	c.HasRow = first.member.exists
	if c.HasRow {
		c.Row.set(first.rows.schema.members, first.member.words, new(wr.board.memberTable(first.rows)), first.member.row)
		c.Row.project(wr.board.schema.members)
		c.Row.Rank, c.Row.Member = c.Rank, w.Member
	}
	if w.WithPassed > 0 && c.Rank > 0 {
		// The rows that have been passed lie between the row's two positions.
		t, position := wr.board.memberTable(first.rows), first.position()
		last := min(wr.positionBefore, position+w.WithPassed, t.Len(table.All)-1)
		for passed := position + 1; passed <= last; passed++ {
			c.Passed = append(c.Passed, string(t.Name(t.At(table.All, passed), nil)))
		}
	}
	for kind, left := 0, c.Periods; len(left) > 0; kind++ {
		if p := &wr.plans[kind]; !p.skipped {
			left[0].Changed, left[0].Rank = p.changed, wr.rank(p, p.member.words)
			left = left[1:]
		}
	}
}
