package board

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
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

// A plan is what a write will do in one period. A write plans for every period
// first, so that an error in one changes none.
type plan struct {
	applies      bool
	member, team rowPlan
}

type rowPlan struct {
	words  []int64 // afterwards
	row    table.Row
	exists bool
}

type scratch struct {
	edits []edit
	plans []plan
}

func newScratch(b *Board) *scratch {
	s := &scratch{edits: make([]edit, 0, len(b.def.Fields)), plans: make([]plan, len(b.series))}
	for i := range s.plans {
		s.plans[i].member.words = make([]int64, b.members.Width)
		if b.teams != nil {
			s.plans[i].team.words = make([]int64, b.teams.Width)
		}
	}
	return s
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
	if err := b.plan(w.Member, mark, edits, w.If); err != nil {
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

// plan works out what a write does in each open period, into b.scratch.plans.
func (b *Board) plan(member []byte, m mark, edits []edit, when Condition) error {
	for i := range b.series {
		s, p := &b.series[i], &b.scratch.plans[i]
		old := p.member.find(s.members, member, number.Unset)
		if p.applies = when.allows(p.member.exists); !p.applies {
			continue
		}
		words := p.member.words
		for j := range edits {
			if e := &edits[j]; !e.apply(words) {
				return b.errSum(s, e.field, "")
			}
		}
		if when == IfBetter && p.member.exists {
			p.applies = b.members.Terms.Compare(words, old) < 0
		}
		if p.applies && m.team != number.Unset {
			words[b.members.Team] = m.team
			if err := b.planTeam(s, &p.team, m.team, old, words); err != nil {
				return err
			}
		}
	}
	return nil
}

// find starts a plan from the named row, whose words it returns, or else from
// a row of blanks.
func (p *rowPlan) find(t *table.Table, name []byte, blank int64) (old []int64) {
	p.row, p.exists = t.Find(name)
	if p.exists {
		old = t.Words(p.row, nil)
		copy(p.words, old)
		return old
	}
	for i := range p.words {
		p.words[i] = blank
	}
	return nil
}

// planTeam adds to a team's row the change of a member's, from old to words.
func (b *Board) planTeam(s *series, p *rowPlan, team int64, old, words []int64) error {
	p.find(s.teams, b.teamName(team), 0)
	for i, field := range b.teams.source {
		before := int64(number.Unset)
		if old != nil {
			before = old[field]
		}
		var ok bool
		p.words[i], ok = shiftTotal(p.words[i], before, words[field])
		if !ok {
			return b.errSum(s, field, " for team "+fault.Quote(b.teamName(team)))
		}
	}
	return nil
}

// shiftTotal returns total − before + after, where unset is 0, and whether that
// is in range. The difference alone need not be.
func shiftTotal(total, before, after int64) (int64, bool) {
	high, low := total>>63, uint64(total)
	for _, word := range [...]int64{-before, after} {
		if word != number.Unset {
			var carry uint64
			low, carry = bits.Add64(low, uint64(word), 0)
			high += word>>63 + int64(carry)
		}
	}
	return int64(low), high == int64(low)>>63 && int64(low) != number.Unset
}

func (b *Board) errSum(s *series, field int, whose string) error {
	if s.kind.Unit != period.All {
		whose += " in period " + b.calendar(s).Label(s.open)
	}
	f := b.def.Fields[field]
	return fault.New(fault.ErrRange, fmt.Sprintf("field '%s' is %s and its sum%s would be out of range", f.Name, f.Type, whose))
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
