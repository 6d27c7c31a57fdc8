package board

import (
	"cmp"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// The words of a name in Board.members. They are the member's mark.
const (
	wordHidden = iota // 1 if the member is hidden
	wordTeam          // the number of its team plus one, or 0
	memberWords
)

// The words of a name in Board.groups.
const (
	wordTeamSize = iota // how many members have the team in their marks
	teamWords
)

func (b *Board) ensureMemberRoster() {
	if b.members == nil {
		b.members = table.NewRoster(b.epochs, memberWords)
	}
}

func (b *Board) ensureGroupRoster() {
	if b.groups == nil {
		b.groups = table.NewRoster(b.epochs, teamWords)
	}
}

// member returns the Member with a name, and its number if it has one. That
// number holds until the next sweep, so nothing sweeps before an operation's end.
func (b *Board) member(name []byte) table.Member {
	m := table.Named(name)
	b.members.Find(&m)
	return m
}

// A mark is what a board knows of a member beyond its rows. The rows of the open periods
// follow it, and those of periods that are not final follow whether it is hidden.
type mark struct {
	hidden bool
	team   int64 // its number, or unset
}

var noMark = mark{team: number.Unset}

func (b *Board) markOf(n table.Row) mark {
	m := noMark
	if n == table.NoNumber {
		return m
	}
	m.hidden = b.hidden > 0 && b.members.Word(n, wordHidden) != 0
	if b.groups != nil {
		if word := b.members.Word(n, wordTeam); word != 0 {
			m.team = word - 1
		}
	}
	return m
}

// Hides reports whether a member is marked as hidden. Final periods do not follow
// the mark, so a view may have the row of such a member.
func (b *Board) Hides(member []byte) bool {
	return b.hidden > 0 && b.markOf(b.member(member).Number).hidden
}

// setMark changes a member's mark, but not its rows.
func (b *Board) setMark(member *table.Member, m mark) {
	old := b.markOf(member.Number)
	if m == old {
		return
	}
	b.ensureMemberRoster()
	b.members.Add(member)
	switch {
	case m.hidden && !old.hidden:
		b.members.SetWord(member.Number, wordHidden, 1)
		b.hidden++
	case old.hidden && !m.hidden:
		b.members.SetWord(member.Number, wordHidden, 0)
		b.hidden--
	}
	if m.team != old.team {
		b.members.SetWord(member.Number, wordTeam, max(m.team, -1)+1)
		b.resizeTeam(old.team, -1)
		b.resizeTeam(m.team, 1)
	}
}

func (b *Board) resizeTeam(team, change int64) {
	if team != number.Unset {
		b.groups.SetWord(table.Row(team), wordTeamSize, b.groups.Word(table.Row(team), wordTeamSize)+change)
	}
}

// editRows calls edit for each of a member's rows in some periods, and reports
// whether there was one.
func (b *Board) editRows(member *table.Member, in scope, edit func(*table.Table, table.Row)) (found bool) {
	for p, rows := range b.storedIn(in) {
		if r, ok := rows.members.Find(member); ok {
			b.editRow(p, r, edit)
			found = true
		}
	}
	return found
}

// editRow calls edit for a member's row. Every change to one that no writer plans is made here.
func (b *Board) editRow(p periodRef, r table.Row, edit func(*table.Table, table.Row)) {
	rows := b.editStored(p)
	edit(new(b.editMembers(rows)), r)
	rows.idle = rows.idle && !b.isOpen(p)
}

// Delete deletes members' rows from the open periods, and returns how many of
// them had one.
func (b *Board) Delete(members [][]byte) (n int) {
	for _, name := range members {
		member := b.member(name)
		if b.editRows(&member, openPeriods, (*table.Table).Delete) {
			b.refreshWindows(member.Number, false)
			n++
		}
	}
	b.sweepAfter(len(members))
	return n
}

// CheckDelete refuses the members of LB.DEL if their last two are meant as a PERIOD clause.
func (b *Board) CheckDelete(members [][]byte) error {
	n := len(members)
	if n < 3 || string(members[n-2]) != "PERIOD" {
		return nil
	}
	if _, err := b.findPeriod(append([]byte{}, members[n-1]...)); err != nil {
		return nil //nolint:nilerr // The word is no period, so it is a member.
	}
	member := b.member(members[n-2])
	for _, rows := range b.storedIn(openPeriods) {
		if _, ok := rows.members.Find(&member); ok {
			return nil
		}
	}
	return fault.Invalid("LB.DEL takes no PERIOD, and deletes from all the open periods: for one period, use LB.AMEND key period member DELETE")
}

// SetHidden hides or shows members, and returns for how many that is a change.
func (b *Board) SetHidden(members [][]byte, hidden bool) (n int, err error) {
	if hidden {
		if err := CheckMembers(b.schema.def, members...); err != nil {
			return 0, err
		}
	}
	for _, name := range members {
		member := b.member(name)
		if m := b.markOf(member.Number); m.hidden != hidden {
			b.setMark(&member, mark{hidden, m.team})
			b.editRows(&member, notFinalPeriods, func(t *table.Table, r table.Row) { b.schema.rank(t, r, hidden) })
			b.markWindows(member.Number)
			n++
		}
	}
	b.applyCap()
	b.sweepAfter(len(members))
	return n, nil
}

// applyCap deletes the rows below CAP in all the periods that are not final.
func (b *Board) applyCap() {
	for p, rows := range b.storedIn(notFinalPeriods) {
		if rows.overCap() {
			rows = b.editStored(p)
			rows.trim(new(b.editMembers(rows)))
		}
	}
}

// rank ranks a member's row in t if it qualifies and is not hidden, or else unranks it.
func (s *schema) rank(t *table.Table, r table.Row, hidden bool) {
	var room table.Words
	words := t.Words(r, &room)
	if s.qualify >= 0 && s.hides(t.Rows, r) != hidden {
		s.noteHidden(words, hidden)
		t.SetWord(r, s.members.hiddenWord, words[s.members.hiddenWord])
	}
	t.SetRanked(r, !hidden && s.qualifies(words))
}

// Join makes team the members' team, and returns for how many that is a change.
func (b *Board) Join(team []byte, members [][]byte) (int, error) {
	if err := cmp.Or(b.needTeams("LB.JOIN"), CheckName("a team", team), CheckMembers(b.schema.def, members...)); err != nil {
		return 0, err
	}
	b.ensureGroupRoster()
	return b.setTeam(members, int64(b.groups.Ensure(team).Number)), nil
}

// Leave takes members out of their teams, and returns how many had one.
func (b *Board) Leave(members [][]byte) (int, error) {
	if err := b.needTeams("LB.LEAVE"); err != nil {
		return 0, err
	}
	return b.setTeam(members, number.Unset), nil
}

func (b *Board) setTeam(members [][]byte, team int64) (n int) {
	for _, name := range members {
		member := b.member(name)
		if m := b.markOf(member.Number); m.team != team {
			b.setMark(&member, mark{m.hidden, team})
			b.editRows(&member, openPeriods, func(t *table.Table, r table.Row) { t.SetWord(r, b.schema.members.teamWord, team) })
			b.markWindows(member.Number)
			n++
		}
	}
	b.sweepAfter(len(members))
	return n
}
