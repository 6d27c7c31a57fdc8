package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// convertProfiles keeps the profile fields that stay, and starts the new ones. The open
// periods have been converted.
func (a *alteration) convertProfiles() error {
	old, s := a.old.profiles, a.schema.profiles
	a.profiles = nil
	a.dropRows(old, nil)
	if s == nil {
		return nil
	}
	if old.Size() > 0 {
		c := a.newConversion(a.old.profileTable(), a.old.schema.profiles, s)
		t := a.editProfiles()
		for r := range old.Each {
			words, err := c.words(r)
			if err != nil {
				return err
			}
			if !allUnset(words[:s.Fields]) {
				c.copyTexts(&t, t.Insert(&table.Member{Number: r}, words, false), r)
			}
		}
	}
	for i := range s.fields {
		if was := a.old.schema.def.FieldNamed(s.fields[i].Name); was != nil && !was.Profile {
			a.startProfile(i)
		}
	}
	return nil
}

// startProfile gives a field of the profiles the value that each member has in the first
// kind whose open row has one. The member's other open rows take that value too.
func (a *alteration) startProfile(column int) {
	s, profile := a.schema.members, a.schema.profiles
	field := profile.source[column]
	for _, p := range a.storedIn(openPeriods) {
		t := a.memberTable(p)
		for r := range t.Each {
			if t.Word(r, field) == number.Unset {
				continue
			}
			m := table.Member{Number: r}
			if a.schema.named {
				m = a.member(slices.Clone(t.Name(r, nil)))
			}
			if row, ok := a.profiles.Find(&m); ok && a.profiles.Word(row, column) != number.Unset {
				continue
			}
			value := s.cell(&t, r, field)
			profiles := a.ensureProfile(&m)
			profile.setCell(&profiles, m.Number, column, value)
			a.editRows(&m, openPeriods, func(t *table.Table, r table.Row) { s.setCell(t, r, field, value) })
		}
	}
}

// ensureProfile gives a member a profile if it has none, and returns their table.
func (b *Board) ensureProfile(m *table.Member) table.Table {
	t := b.editProfiles()
	if _, ok := t.Find(m); !ok {
		s := b.schema.profiles
		words := slices.Repeat([]int64{number.Unset}, s.Width)
		words[s.Arrival] = b.arrivals
		t.Insert(m, words, false)
	}
	return t
}

// A cell is what a row holds in one field, as it is stored.
type cell struct {
	word int64
	text string // if the field is among the table's Texts
}

func (s *rowSchema) cell(t *table.Table, r table.Row, field int) cell {
	c := cell{word: t.Word(r, field)}
	if i := slices.Index(s.Texts, field); i >= 0 {
		c.text = t.Text(r, i)
	}
	return c
}

func (s *rowSchema) setCell(t *table.Table, r table.Row, field int, c cell) {
	if s.cell(t, r, field) == c {
		return
	}
	t.SetWord(r, field, c.word)
	if i := slices.Index(s.Texts, field); i >= 0 {
		t.SetText(r, i, c.text)
	}
}
