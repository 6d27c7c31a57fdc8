package board

import (
	"slices"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A combiner works out the rows of one table of a window, one row at a time.
type combiner struct {
	board  *Board
	window window
	teams  bool // the table is that of the teams
	schema *rowSchema
	first  int64 // the oldest base period that counts

	name  table.Member // of which only the Number is set
	row   rowPlan
	texts [boarddef.MaxFields]string // by field, for those in schema.Texts

	table table.Table // the one being read or written; here so that it is not allocated
	base  table.Words
	sums  [boarddef.MaxFields]exactSum
}

var combiners = sync.Pool{New: func() any { return new(combiner) }}

// newCombiner returns a combiner, which must be released.
func (b *Board) newCombiner(w window, teams bool) *combiner {
	c := combiners.Get().(*combiner)
	c.board, c.window, c.teams, c.first = b, w, teams, b.firstOf(w)
	c.schema, _ = c.tableOf(&b.series[w.kind].rows)
	return c
}

func (c *combiner) release() {
	c.clearTexts()
	c.board, c.schema, c.table = nil, nil, table.Table{}
	combiners.Put(c)
}

func (c *combiner) clearTexts() {
	for _, field := range c.schema.Texts {
		c.texts[field] = ""
	}
}

// tableOf returns the rows of a period that c is concerned with, and their schema.
func (c *combiner) tableOf(p *periodRows) (*rowSchema, *table.Rows) {
	if c.teams {
		return p.schema.teams, p.teams
	}
	return p.schema.members, p.members
}

// rows returns the window's table, for reading.
func (c *combiner) rows() *table.Rows {
	_, rows := c.tableOf(&c.board.series[c.window.kind].rows)
	return rows
}

// edit returns the window's table, for writing.
func (c *combiner) edit() table.Table {
	if c.teams {
		return c.board.editTeams(&c.board.series[c.window.kind].rows)
	}
	return c.board.editMembers(&c.board.series[c.window.kind].rows)
}

// basePeriods yields the periods that count, newest first.
func (c *combiner) basePeriods(yield func(int64, *periodRows) bool) {
	s := &c.board.series[c.window.base]
	s.storedBetween(c.first, s.open)(yield)
}

// start begins with the row that the window has for a number, or else with unset words.
func (c *combiner) start(n table.Row) {
	rows := c.rows()
	c.name.Number = n
	c.row.find(c.schema, rows, &c.name, number.Unset)
	c.clearTexts()
	for i, field := range c.schema.Texts {
		if c.row.exists {
			c.texts[field] = rows.Text(n, i)
		}
	}
}

// follow updates the window's row of a number, once its row in one base period has gone
// from some words to others, and reports whether a field has changed. That period must
// have the board's schema. In the usual case follow looks at no other period.
func (c *combiner) follow(n table.Row, before, after []int64, latest bool) (changed bool) {
	c.start(n)
	adjusted := c.schema.adjust(c.row.words, before, after, latest) && c.adjustTexts(before, after, latest)
	return c.store(adjusted || c.combine())
}

// adjustTexts is rowSchema.adjust for texts, of which words say only whether they are set.
func (c *combiner) adjustTexts(before, after []int64, latest bool) bool {
	for i, field := range c.schema.Texts {
		switch {
		case c.schema.combines[field] == notCombined:
		case latest && after[field] != number.Unset:
			c.texts[field] = c.board.series[c.window.base].rows.members.Text(c.name.Number, i)
		case before[field] != number.Unset || after[field] != number.Unset:
			return false
		}
	}
	return true
}

// followMember gives the row of a member, if there is one, its present mark and profile.
func (c *combiner) followMember(n table.Row) (changed bool) {
	c.start(n)
	return c.store(c.row.exists)
}

// refresh works out the window's row of a number afresh.
func (c *combiner) refresh(n table.Row) {
	c.start(n)
	c.store(c.combine())
}

// combine works out the row from those in all the base periods, and reports whether there is one.
func (c *combiner) combine() (found bool) {
	s, words := c.schema, c.row.words
	unsetAll(words)
	clear(c.sums[:s.Fields])
	c.clearTexts()
	for _, p := range c.basePeriods {
		from, rows := c.tableOf(p)
		if _, ok := rows.Find(&c.name); ok {
			c.addOlder(from, rows)
			found = true
		}
	}
	return found
}

// addOlder adds a base row that is older than those added so far.
func (c *combiner) addOlder(from *rowSchema, rows *table.Rows) {
	s, words, base := c.schema, c.row.words, rows.Words(c.name.Number, &c.base)
	words[s.Arrival] = max(words[s.Arrival], base[from.Arrival])
	for field, how := range s.combines[:s.Fields] {
		switch source := from.fieldLike(s, field); {
		case how == notCombined || source < 0 || base[source] == number.Unset:
		case how == boarddef.CombineSum:
			c.sums[field] = c.sums[field].plus(base[source])
			words[field] = c.sums[field].stopped()
		case words[field] == number.Unset || prevails(how, base[source], words[field], false):
			c.take(field, from, rows, source)
		}
	}
}

// take gives a field the value that it has, as the field source, in a base period or in
// the profiles. In a final period a text may be a group and here not, or the reverse.
func (c *combiner) take(field int, from *rowSchema, rows *table.Rows, source int) {
	b, f, n := c.board, &c.schema.fields[field], c.name.Number
	word, wasGroup := rows.Word(n, source), from.fields[source].Group
	c.row.words[field] = word
	if f.Type != number.Text || word == number.Unset || f.Group && wasGroup {
		return
	}
	if wasGroup {
		c.row.words[field], c.texts[field] = 0, string(b.groups.Name(table.Row(word), nil))
		return
	}
	switch text := rows.Text(n, slices.Index(from.Texts, source)); {
	case !f.Group:
		c.texts[field] = text
	case len(text) > boarddef.MaxGroupText:
		c.row.words[field] = number.Unset
	default:
		b.ensureGroupRoster()
		c.row.words[field] = int64(b.groups.Ensure([]byte(text)).Number)
	}
}

// complete fills in all that is not combined, and reports whether the row is ranked.
func (c *combiner) complete() (ranked bool) {
	b, s, words := c.board, c.board.schema, c.row.words
	if c.teams {
		for i, word := range words[:c.schema.Fields] {
			if word == number.Unset {
				words[i] = 0
			}
		}
		return true
	}
	if s.profiles != nil {
		_, hasProfile := b.profiles.Find(&c.name)
		for column, field := range s.profiles.source {
			words[field], c.texts[field] = number.Unset, ""
			if hasProfile {
				c.take(field, s.profiles, b.profiles, column)
			}
		}
	}
	s.compute(words)
	m := b.markOf(c.name.Number)
	s.noteHidden(words, m.hidden)
	if s.teams != nil {
		words[s.members.teamWord] = m.team
	}
	return !m.hidden && s.qualifies(words)
}

// store completes the row and puts it into the window, or deletes it there if no base
// period has one. It reports whether a field has changed.
func (c *combiner) store(found bool) (changed bool) {
	row, n := &c.row, c.name.Number
	if !found && !row.exists {
		return false
	}
	c.table = c.edit()
	if !found {
		c.table.Delete(n)
		return true
	}
	switch ranked := c.complete(); {
	case !row.exists:
		c.table.Insert(&c.name, row.words, ranked)
	case slices.Equal(row.old, row.words):
		c.table.SetRanked(n, ranked)
	default:
		c.table.Update(n, row.old, row.words)
		c.table.SetRanked(n, ranked)
	}
	changed = c.storeTexts(c.table.Rows)
	return changed || !row.exists || !slices.Equal(row.old[:c.schema.Fields], row.words[:c.schema.Fields])
}

// storeTexts stores the row's texts, and reports whether one differs.
func (c *combiner) storeTexts(rows *table.Rows) (changed bool) {
	for i, field := range c.schema.Texts {
		if rows.Text(c.name.Number, i) != c.texts[field] {
			rows.SetText(c.name.Number, i, c.texts[field])
			changed = true
		}
	}
	return changed
}
