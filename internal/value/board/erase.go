package board

import "github.com/tiebreakdb/tiebreak/internal/rows/table"

// Knows reports whether a member has a mark, a team, a profile, or a row in any period.
func (b *Board) Knows(name []byte) bool {
	member := b.member(name)
	if member.Number == table.NoNumber && !b.schema.named {
		return false
	}
	for p := range b.allRows {
		if _, ok := p.members.Find(&member); ok {
			return true
		}
	}
	_, hasProfile := b.profiles.Find(&member)
	return hasProfile || b.markOf(member.Number) != noMark
}

// Erase forgets a member or, given an alias that the board does not know,
// keeps all but its texts and remembered writes under that name. It reports
// whether a command could tell the difference.
func (b *Board) Erase(name, alias []byte, now int64) (changed bool) {
	changed = b.forgetWritesOf(name, now)
	if !b.Knows(name) {
		return changed
	}
	member := b.member(name)
	if alias == nil {
		b.remove(&member)
	} else {
		b.rename(&member, alias)
	}
	b.sweepAfter(1)
	return true
}

func (b *Board) remove(member *table.Member) {
	b.setMark(member, noMark)
	b.editRows(member, notFinalPeriods, (*table.Table).Delete)
	b.editRows(member, finalPeriods, (*table.Table).Erase)
	b.leaveWindows(member)
	b.editProfile(member, (*table.Table).Delete)
	if member.Number != table.NoNumber {
		b.members.Remove(member.Number)
	}
}

func (b *Board) rename(member *table.Member, alias []byte) {
	b.leaveWindows(member)
	b.editRows(member, finalPeriods, (*table.Table).KeepOrder)
	if member.Number != table.NoNumber {
		if unswept := b.member(alias); unswept.Number != table.NoNumber {
			b.members.Remove(unswept.Number)
		}
		b.members.Rename(member.Number, alias)
	}
	renamed := func(t *table.Table, r table.Row) { t.Renamed(r, alias) }
	b.editRows(member, allPeriods, renamed)
	b.editProfile(member, renamed)
	b.refreshWindows(member.Number, false)
}
