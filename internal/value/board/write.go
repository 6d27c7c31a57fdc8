package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// A Condition is the IF of a write.
type Condition uint8

// The conditions.
const (
	Always Condition = iota
	IfBetter
	IfNew
	IfExists
)

// allows judges the conditions that depend only on whether there is a row.
func (c Condition) allows(exists bool) bool {
	if exists {
		return c != IfNew
	}
	return c != IfExists
}

// A Write is LB.WRITE.
type Write struct {
	Member   []byte
	Updates  []Update
	If       Condition
	HasToken bool
	Token    []byte
	WithRow  bool
}

// A Change is what a Write did in the open period of the first kind. A rank of
// 0 is no rank.
type Change struct {
	Changed      bool
	Before, Rank int // Before is given WithRow
	// Row, given WithRow, is the member's row if HasRow. Its memory is the
	// Change's own, but for Member, which is the Write's.
	HasRow bool
	Row    Row
}

// Write applies w to the open periods, and reports whether it changed any.
func (b *Board) Write(w *Write, now int64, c *Change) (changed bool, err error) {
	if err := checkMembers(w.Member); err != nil {
		return false, err
	}
	edits, err := b.resolve(w.Updates)
	if err != nil {
		return false, err
	}
	var asked request
	if w.HasToken {
		asked = newRequest(w, edits)
		if repeated, err := b.recall(w, asked, now, c); repeated || err != nil {
			return false, err
		}
	}
	mark := b.markOf(w.Member)
	if err := b.plan(w.Member, mark, edits, w.If, nil); err != nil {
		return false, err
	}

	s, first := &b.series[0], &b.scratch.plans[0].member
	c.Before, c.Rank, c.HasRow = 0, 0, false
	if first.exists && w.WithRow {
		c.Before = b.members.rankOf(s.members, first.row)
	}
	c.Changed, changed = b.carryOut(w.Member, mark, edits)
	if first.exists {
		c.Rank = b.members.rankOf(s.members, first.row)
		if c.HasRow = w.WithRow; c.HasRow {
			c.Row.copyOf(b.members, s.members, first.row)
			c.Row.Rank, c.Row.Member = c.Rank, w.Member
		}
	}
	if w.HasToken {
		b.remember(w, asked, now, c)
	}
	return changed, nil
}

// carryOut does what has been planned, and reports whether that changed the
// member's row in the first period, and anything in any. Afterwards each plan
// says whether the member has a row, and which.
func (b *Board) carryOut(member []byte, m mark, edits []edit) (first, some bool) {
	b.arrivals++
	for i := range b.series {
		s, p := &b.series[i], &b.scratch.plans[i]
		if !p.applies {
			continue
		}
		changed := b.store(b.members, &s.members, &p.member, member, m.hidden)
		if len(b.members.Texts) > 0 {
			changed = b.storeTexts(s.members, p.member.row, edits) || changed
		}
		if b.overCap(s) {
			b.trim(s)
			p.member.row, p.member.exists = s.members.Find(member)
			changed = p.member.exists
		}
		if m.team != number.Unset {
			some = b.store(b.teams, &s.teams, &p.team, b.teamName(m.team), false) || some
		}
		first, some = first || i == 0 && changed, some || changed
		s.idle = s.idle && !changed
	}
	return first, some
}

// store puts a planned row into its table, and reports whether it differs.
func (b *Board) store(s *schema, slot **table.Table, p *rowPlan, name []byte, hidden bool) bool {
	if *slot == nil {
		*slot = table.New(s.Layout, b.epochs)
	}
	t := *slot
	if !p.exists {
		p.words[s.Arrival] = b.arrivals
		p.row, p.exists = t.Insert(name, p.words, hidden), true
		return true
	}
	switch old := t.Words(p.row, nil); {
	case s.Terms.Compare(old, p.words) != 0:
		p.words[s.Arrival] = b.arrivals
		t.Move(p.row, p.words)
	case !slices.Equal(old, p.words):
		t.Update(p.row, p.words)
	default:
		return false
	}
	return true
}

func (b *Board) storeTexts(t *table.Table, r table.Row, edits []edit) (changed bool) {
	for i := range edits {
		e := &edits[i]
		if cell := slices.Index(b.members.Texts, e.field); cell >= 0 && t.Text(r, cell) != string(e.text) {
			t.SetText(r, cell, string(e.text))
			changed = true
		}
	}
	return changed
}

func (b *Board) overCap(s *series) bool {
	return b.def.Cap > 0 && int64(s.members.Len(table.All)) > b.def.Cap
}

// trim deletes the rows that have fallen below the cap.
func (b *Board) trim(s *series) {
	for b.overCap(s) {
		s.members.Delete(s.members.At(table.All, int(b.def.Cap)))
	}
}
