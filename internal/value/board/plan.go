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

// plan works out what a write does in each open period, into b.scratch.plans.
func (b *Board) plan(member []byte, m mark, edits []edit, when Condition, earlier rehearsal) error {
	for i := range b.series {
		s, p := &b.series[i], &b.scratch.plans[i]
		old := p.member.find(&s.members, member, number.Unset, earlier)
		p.applies = when.allows(p.member.exists)
		if !p.applies {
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
			if err := b.planTeam(s, &p.team, m.team, old, words, earlier); err != nil {
				return err
			}
		}
	}
	return nil
}

// A rehearsal holds rows as writes that are planned but not made would leave
// them, so that several writes can be refused together before the first is made.
type rehearsal map[rehearsedRow][]int64

type rehearsedRow struct {
	slot **table.Table
	name string
}

// rehearse plans a write as if the earlier ones had been made, and adds it to them.
func (b *Board) rehearse(member []byte, edits []edit, when Condition, earlier rehearsal) error {
	m := b.markOf(member)
	if err := b.plan(member, m, edits, when, earlier); err != nil {
		return err
	}
	for i := range b.series {
		s, p := &b.series[i], &b.scratch.plans[i]
		if !p.applies {
			continue
		}
		earlier[rehearsedRow{&s.members, string(member)}] = slices.Clone(p.member.words)
		if m.team != number.Unset {
			earlier[rehearsedRow{&s.teams, string(b.teamName(m.team))}] = slices.Clone(p.team.words)
		}
	}
	return nil
}

// find starts a plan from the named row, whose words it returns, or else from
// a row of blanks.
func (p *rowPlan) find(slot **table.Table, name []byte, blank int64, earlier rehearsal) (old []int64) {
	p.row, p.exists = (*slot).Find(name)
	if p.exists {
		old = (*slot).Words(p.row, nil)
	}
	if earlier != nil {
		if words, ok := earlier[rehearsedRow{slot, string(name)}]; ok {
			old, p.exists = words, true
		}
	}
	if copy(p.words, old) == 0 {
		for i := range p.words {
			p.words[i] = blank
		}
	}
	return old
}

// planTeam adds to a team's row the change of a member's, from old to words.
func (b *Board) planTeam(s *series, p *rowPlan, team int64, old, words []int64, earlier rehearsal) error {
	p.find(&s.teams, b.teamName(team), 0, earlier)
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
