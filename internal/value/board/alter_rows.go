package board

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A conversion gives the rows of a table the fields of another schema.
type conversion struct {
	board    *Board
	table    table.Table
	from, to *rowSchema
	sources  []int // for each field of to, the field of from that has its values, or -1

	room [2]table.Words
	text []byte
}

// newConversion matches fields by name. A computed field has no source.
func (b *Board) newConversion(t table.Table, from, to *rowSchema) *conversion {
	c := &conversion{board: b, table: t, from: from, to: to, sources: from.matching(to)}
	for i := range to.fields {
		if to.fields[i].Computed() {
			c.sources[i] = -1
		}
	}
	if len(to.textFields) > len(to.Texts) {
		b.ensureGroupRoster()
	}
	return c
}

// matching returns, for each field of another schema, the field of s with its name, or -1.
func (s *rowSchema) matching(other *rowSchema) []int {
	fields := make([]int, len(other.fields))
	for i := range other.fields {
		fields[i] = slices.IndexFunc(s.fields, func(f boarddef.Field) bool { return f.Name == other.fields[i].Name })
	}
	return fields
}

// words returns a row's words in the new schema, which are valid until the next call.
// The row keeps its place among ties, and its team and its position in the period before
// if both schemas have those.
func (c *conversion) words(r table.Row) ([]int64, error) {
	from, to := c.from, c.to
	old, words := c.table.Words(r, &c.room[0]), c.room[1][:to.Width]
	unsetAll(words)
	for i, source := range c.sources {
		if source < 0 || old[source] == number.Unset {
			continue
		}
		words[i] = old[source]
		if was, is := &from.fields[source], &to.fields[i]; was.Type != is.Type || was.Group != is.Group {
			if err := c.convertWord(r, i, &words[i]); err != nil {
				return nil, c.errIn(r, err)
			}
		}
	}
	words[to.Arrival] = old[from.Arrival]
	if from.Carry > 0 && to.Carry > 0 {
		words[to.Previous] = old[from.Previous]
	}
	if from.byTeam != table.All && to.byTeam != table.All {
		words[to.teamWord] = old[from.teamWord]
	}
	return words, nil
}

// convertWord changes the word of a field that has another type, or gains or loses GROUP.
func (c *conversion) convertWord(r table.Row, field int, word *int64) error {
	source, f := c.sources[field], &c.to.fields[field]
	switch {
	case f.Type != number.Text:
		was := &c.from.fields[source]
		wider, ok := number.Value{Word: *word, Type: was.Type}.Widen(f.Type)
		if !ok {
			return fault.New(fault.ErrRange, fmt.Sprintf("field '%s' cannot become %s, in which %s is out of range", f.Name, f.TypeName(), was.Format(*word)))
		}
		*word = wider
	case f.Group:
		c.text = c.from.appendText(c.text[:0], &c.table, r, source)
		if _, err := f.Parse(c.text); err != nil {
			return err
		}
		*word = int64(c.board.groups.Ensure(c.text).Number)
	default:
		*word = 0
	}
	return nil
}

// errIn returns err as an error in a row.
func (c *conversion) errIn(r table.Row, err error) error {
	return fmt.Errorf("%w (in the row of %s)", err, fault.Quote(c.table.Name(r, nil)))
}

// copyTexts gives a row of t, which has the new schema, the texts of the row r.
func (c *conversion) copyTexts(t *table.Table, row, r table.Row) {
	for i, field := range c.to.Texts {
		if source := c.sources[field]; source >= 0 {
			c.text = c.from.appendText(c.text[:0], &c.table, r, source)
			if len(c.text) > 0 {
				t.SetText(row, i, string(c.text))
			}
		}
	}
}

// convertPeriod gives a period new tables, which follow the board's definition but for CAP.
func (a *alteration) convertPeriod(p *periodRows, open bool) error {
	old := *p
	*p = periodRows{schema: a.schema, leagues: old.leagues.under(old.schema, a.schema)}
	if old.members.Size() > 0 {
		if err := a.convertMembers(&old, p, open); err != nil {
			return err
		}
	}
	if old.teams.Size() > 0 && a.schema.teams != nil {
		if err := a.convertTeams(&old, p, open); err != nil {
			return err
		}
	}
	a.dropRows(old.members, old.teams)
	return nil
}

func (a *alteration) convertMembers(old, p *periodRows, open bool) error {
	s := a.schema
	c := a.newConversion(a.old.memberTable(old), old.schema.members, s.members)
	t := a.editMembers(p)
	sorter := t.NewSorter(old.members.Size())
	var name dict.NameBuffer
	for r := range old.members.Each {
		words, err := c.words(r)
		if err != nil {
			return err
		}
		if field, ok := s.compute(words); !ok {
			return c.errIn(r, errRange(&s.def.Fields[field], ""))
		}
		m := a.memberOf(&c.table, r, &name)
		hidden := a.markOf(m.Number).hidden
		s.noteHidden(words, hidden)
		c.copyTexts(&t, sorter.Add(&m, words, !hidden && s.qualifies(words)), r)
	}
	sorter.Finish(!open)
	return nil
}

// memberOf returns the member of a row of the old board. It looks only for what the
// new table and the member's mark need.
func (a *alteration) memberOf(t *table.Table, r table.Row, name *dict.NameBuffer) table.Member {
	switch {
	case !a.old.schema.named && !a.schema.named:
		return table.Member{Number: r}
	case a.schema.named && a.hidden == 0:
		return table.Member{Name: t.Name(r, name), Number: table.NoNumber}
	}
	return a.member(t.Name(r, name))
}

// moveNamesOfFinalPeriod serves a board that gains or loses "all" as its only kind when that
// period is final. Its rows must move their names to the roster, or back, and stay in an
// order that their aliases do not tell. Saving and loading them does just that.
func (a *alteration) moveNamesOfFinalPeriod() {
	kind := a.schema.def.KindOf(period.All)
	if kind < 0 || !a.isFinal(periodRef{kind, a.series[kind].open}) {
		return
	}
	p := &a.series[kind].rows
	var saved bytes.Buffer
	e := wire.NewEncoder(&saved)
	new(a.old.memberTable(p)).Save(e, true, nil)
	_ = e.Flush() // a Buffer takes every write
	a.dropRows(p.members, nil)
	p.members = nil
	a.loadMembers(wire.NewDecoder(&saved), p, true)
}

// under returns what a period's leagues become when it goes from one schema to another.
// If their rule changes, no league is filling, and a new field numbers its own from 1.
func (l leagues) under(old, next *schema) leagues {
	if old.league < 0 {
		return l
	}
	was := &old.def.Fields[old.league]
	switch is := next.def.FieldNamed(was.Name); {
	case is == nil || !is.Filled():
		l.opened = 0
	case is.Size == was.Size && is.Per == was.Per:
		return l
	}
	l.filling.Drop()
	return leagues{opened: l.opened}
}
