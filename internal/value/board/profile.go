package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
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
	return wr.schema.profiles != nil && !slices.ContainsFunc(wr.edits, func(e edit) bool { return !e.profile })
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
	for kind := 0; applies && kind < len(wr.board.series); kind++ {
		if p := wr.openPlan(kind); p != nil {
			p.followsProfile = !p.applies && p.member.exists
		}
	}
	return applies
}

// openPlan returns the plan for the open period of a kind, or nil for a window or after CLOSES.
// If the write is late and has none, it adds one behind those of the kinds.
func (wr *writer) openPlan(kind int) *plan {
	b := wr.board
	switch {
	case b.phase == over || b.isWindow(kind):
		return nil
	case wr.plans[kind].open:
		return &wr.plans[kind]
	}
	wr.plans = wr.plans[:len(wr.plans)+1]
	p := &wr.plans[len(wr.plans)-1]
	p.aimAt(b, periodRef{kind, b.series[kind].open})
	wr.findRow(p)
	return p
}

// storeProfile writes the profile fields to the member's profile, and reports
// whether that has changed.
func (wr *writer) storeProfile() (changed bool) {
	b, row := wr.board, &wr.profile
	s := b.schema.profiles
	row.find(s, b.profiles, &wr.member, number.Unset)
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

// profileColumn returns where the profiles have the value with which a field of s starts
// in a new row, or -1. A final period's field must be a profile of the same type in both.
func (b *Board) profileColumn(s *schema, field int) int {
	f := &s.def.Fields[field]
	if !f.Profile || b.schema.profiles == nil {
		return -1
	}
	return slices.IndexFunc(b.schema.profiles.fields, func(p boarddef.Field) bool { return p.Name == f.Name && p.Type == f.Type })
}

// appendProfileText appends the value that the member's profile has for a TEXT field of s.
func (wr *writer) appendProfileText(dst []byte, s *schema, field int) []byte {
	b := wr.board
	return b.schema.profiles.appendText(dst, new(b.profileTable()), wr.member.Number, b.profileColumn(s, field))
}

// inheritWords gives a new row of s the words of the member's profile, but for the
// fields that the write names.
func (wr *writer) inheritWords(s *schema, words []int64) {
	b := wr.board
	r, ok := b.profiles.Find(&wr.member)
	if !ok || s.profiles == nil {
		return
	}
	for _, field := range s.profiles.source {
		column := b.profileColumn(s, field)
		if column < 0 || wr.editOf(field) != nil {
			continue
		}
		f, word := &s.def.Fields[field], b.profiles.Word(r, column)
		// A text is stored in another way if it is a group in just one of the two.
		switch {
		case f.Type != number.Text || word == number.Unset || f.Group == b.schema.profiles.fields[column].Group:
			words[field] = word
		case !f.Group:
			words[field] = 0
		case len(wr.appendProfileText(nil, s, field)) <= boarddef.MaxGroupText:
			b.ensureGroupRoster()
			words[field] = int64(b.groups.Ensure(wr.appendProfileText(nil, s, field)).Number)
		}
	}
}

// inheritTexts gives a new row of s, in wr.table, the texts of the member's profile.
func (wr *writer) inheritTexts(s *schema, row table.Row) {
	b := wr.board
	r, ok := b.profiles.Find(&wr.member)
	if !ok {
		return
	}
	for i, field := range s.members.Texts {
		switch column := b.profileColumn(s, field); {
		case column < 0:
		case b.schema.profiles.fields[column].Group:
			wr.table.SetText(row, i, string(wr.appendProfileText(nil, s, field)))
		default:
			wr.table.SetText(row, i, b.profiles.Text(r, slices.Index(b.schema.profiles.Texts, column)))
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
