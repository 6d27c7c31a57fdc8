package board

import (
	"cmp"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// A mark is what a board knows of a member beyond its rows. The rows of the
// open periods follow it.
type mark struct {
	hidden bool
	team   int64 // or unset
}

var noMark = mark{team: number.Unset}

// The words of a row of Board.marks.
const (
	wordHidden = iota
	wordTeam
	markWords
)

func (b *Board) markAt(id dict.ID) mark {
	words := b.marks.Words(id)
	return mark{words[wordHidden] != 0, words[wordTeam]}
}

func (b *Board) markOf(member []byte) mark {
	if id, ok := b.marks.Find(member); ok {
		return b.markAt(id)
	}
	return noMark
}

// setMark changes a member's mark, but not its rows.
func (b *Board) setMark(member []byte, m mark) {
	if id, ok := b.marks.Find(member); ok {
		b.hidden -= int(b.marks.Words(id)[wordHidden])
		b.marks.Remove(id)
	}
	if m == noMark {
		return
	}
	words := b.marks.EditWords(b.marks.Add(member))
	words[wordTeam] = m.team
	if m.hidden {
		words[wordHidden] = 1
		b.hidden++
	}
}

// teamName returns the name of a team, or nil for unset.
func (b *Board) teamName(team int64) []byte {
	if team < 0 || team >= int64(b.teamNames.Len()) {
		return nil
	}
	return b.teamNames.Name(dict.ID(team))
}

// editRows calls edit for each of a member's rows in the open periods, and
// reports whether there was one.
func (b *Board) editRows(member []byte, edit func(*table.Table, table.Row)) (found bool) {
	for i := range b.series {
		s := &b.series[i]
		if r, ok := s.members.Find(member); ok {
			edit(s.members, r)
			s.idle, found = false, true
		}
	}
	return found
}

// Delete deletes members' rows from the open periods, and returns how many of
// them had one.
func (b *Board) Delete(members [][]byte) (n int) {
	for _, member := range members {
		if b.editRows(member, (*table.Table).Delete) {
			n++
		}
	}
	return n
}

// SetHidden hides or shows members, and returns for how many that is a change.
func (b *Board) SetHidden(members [][]byte, hidden bool) (n int, err error) {
	if hidden {
		if err := checkMembers(members...); err != nil {
			return 0, err
		}
	}
	for _, member := range members {
		if m := b.markOf(member); m.hidden != hidden {
			b.setMark(member, mark{hidden, m.team})
			b.editRows(member, func(t *table.Table, r table.Row) { t.SetHidden(r, hidden) })
			n++
		}
	}
	for i := range b.series {
		b.trim(&b.series[i])
	}
	return n, nil
}

// Join makes team the members' team, and returns for how many that is a change.
func (b *Board) Join(team []byte, members [][]byte) (int, error) {
	if err := cmp.Or(b.needTeams("LB.JOIN"), CheckName("a team", team), checkMembers(members...)); err != nil {
		return 0, err
	}
	id, _ := b.teamNames.Ensure(team)
	return b.setTeam(members, int64(id)), nil
}

// Leave takes members out of their teams, and returns how many had one.
func (b *Board) Leave(members [][]byte) (int, error) {
	if err := b.needTeams("LB.LEAVE"); err != nil {
		return 0, err
	}
	return b.setTeam(members, number.Unset), nil
}

func (b *Board) setTeam(members [][]byte, team int64) (n int) {
	for _, member := range members {
		if m := b.markOf(member); m.team != team {
			b.setMark(member, mark{m.hidden, team})
			b.editRows(member, func(t *table.Table, r table.Row) { t.SetTeam(r, team) })
			n++
		}
	}
	return n
}

// Knows reports whether a member has a mark, a team, or a row in any period.
func (b *Board) Knows(member []byte) bool {
	for i := range b.series {
		s := &b.series[i]
		if _, ok := s.members.Find(member); ok {
			return true
		}
		for _, c := range s.closed {
			if c.members.Has(member) {
				return true
			}
		}
	}
	return b.markOf(member) != noMark
}

// Erase forgets a member or, given an alias that the board does not know,
// keeps all but its texts and remembered writes under that name.
func (b *Board) Erase(member, alias []byte) {
	for _, token := range b.tokensOf(member) {
		r, _ := b.remembered.Find(token)
		b.remembered.Delete(r)
	}
	m := b.markOf(member)
	b.setMark(member, noMark)
	if alias == nil {
		b.editRows(member, (*table.Table).Delete)
	} else {
		b.editRows(member, func(t *table.Table, r table.Row) { t.Rename(r, alias) })
		if m != noMark {
			b.setMark(alias, m)
		}
	}
	for i := range b.series {
		s := &b.series[i]
		for j := range s.closed {
			c := &s.closed[j]
			if s.sharesRows(j) {
				c.members = s.closed[j-1].members
			} else {
				c.members = c.members.Erase(b.epochs, member, alias)
			}
		}
	}
}
