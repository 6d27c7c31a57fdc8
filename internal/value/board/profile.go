package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// The profiles are a table with a row for each member that has a profile value. It
// has only the profile fields, and none of its rows is ranked. The members' rows hold
// copies of the values, so that reads do not look here and closed periods do not change.

func (b *Board) profileTable() table.Table {
	return table.Table{Rows: b.profiles, Roster: b.members, GroupNames: b.groups}
}

func (b *Board) editProfiles() table.Table {
	if b.profiles != nil {
		b.profiles = b.profiles.Own()
	} else {
		b.ensureMemberRoster()
		b.profiles = table.NewNumbered(b.schema.profiles.Layout, b.epochs)
	}
	return b.profileTable()
}

// onlyProfile reports whether the write names nothing but profile fields.
func (wr *writer) onlyProfile() bool {
	return wr.board.schema.profiles != nil && !slices.ContainsFunc(wr.edits, func(e edit) bool { return !e.profile })
}

// planProfile gives a write's profile fields to the rows that its plans would leave
// alone, and reports whether the profile is to be written.
func (wr *writer) planProfile() bool {
	if !slices.ContainsFunc(wr.edits, func(e edit) bool { return e.profile }) {
		return false
	}
	applies := wr.onlyProfile()
	for i := range wr.plans {
		applies = applies || wr.plans[i].applies
	}
	for i := 0; applies && i < len(wr.plans); i++ {
		p := &wr.plans[i]
		p.followsProfile = !p.applies && p.member.exists
	}
	return applies
}

// storeProfile writes the profile fields to the member's profile, and reports
// whether that has changed.
func (wr *writer) storeProfile() (changed bool) {
	b, row := wr.board, &wr.profile
	s := b.schema.profiles
	wr.find(row, s, &b.profiles, &wr.member, number.Unset)
	for i, field := range s.source {
		if e := wr.editOf(field); e != nil {
			row.words[i] = wr.storedWord(e)
		}
	}
	if !row.exists && allUnset(row.words[:s.Fields]) {
		return false
	}
	wr.table = b.editProfiles()
	changed = wr.store(s, row, &wr.member, false)
	changed = wr.storeTexts(s, row.row, true) || changed
	b.dropEmptyProfile(&wr.member)
	return changed
}

// inheritWords gives a new row the words of the member's profile, but for the
// fields that the write names.
func (wr *writer) inheritWords(words []int64) {
	b := wr.board
	r, ok := b.profiles.Find(&wr.member)
	if !ok {
		return
	}
	for i, field := range b.schema.profiles.source {
		if wr.editOf(field) == nil {
			words[field] = b.profiles.Word(r, i)
		}
	}
}

// inheritTexts gives a new row of s, in wr.table, the texts of the member's profile.
func (wr *writer) inheritTexts(s *rowSchema, row table.Row) {
	b := wr.board
	r, ok := b.profiles.Find(&wr.member)
	if !ok {
		return
	}
	for i, column := range b.schema.profiles.Texts {
		if text := b.profiles.Text(r, i); text != "" {
			wr.table.SetText(row, slices.Index(s.Texts, b.schema.profiles.source[column]), text)
		}
	}
}

// editProfile calls edit if the member has a profile.
func (b *Board) editProfile(member *table.Member, edit func(*table.Table, table.Row)) {
	if r, ok := b.profiles.Find(member); ok {
		edit(new(b.editProfiles()), r)
		b.dropEmptyProfile(member)
	}
}

func (b *Board) dropEmptyProfile(member *table.Member) {
	var room table.Words
	if r, ok := b.profiles.Find(member); ok && allUnset(b.profiles.Words(r, &room)[:b.schema.profiles.Fields]) {
		new(b.editProfiles()).Delete(r)
	}
}

func allUnset(words []int64) bool {
	return !slices.ContainsFunc(words, func(word int64) bool { return word != number.Unset })
}
