package model

import (
	"maps"
	"slices"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

type board struct {
	*definition
	calendar   calendar
	now        time.Time
	finalUpTo  time.Time // the latest moment that has been GRACE old
	series     []*series
	hidden     map[string]bool
	teamOf     map[string]string
	profiles   map[string]values
	remembered map[string]memory
	writes     int // how many have been applied
	walk       walk
}

// A table is the rows of one period. Its slices are replaced and not changed,
// but for sorting, so a copy of a table keeps what the table held.
type table struct {
	*definition // the board's, unless the period is final
	period
	onTrial        bool // it is from before the board, and not kept unless it gets a row
	closed, final  bool
	rows, teamRows []row
	opened         []league // the first has the number 1
	amendments     int
	lostName       bool // a row has got an alias since the period became final
}

func (t *table) empty() bool { return len(t.rows)+len(t.teamRows) == 0 }

func newBoard(d *definition, now time.Time) *board {
	b := &board{
		definition: d, calendar: newCalendar(d), now: now,
		hidden: map[string]bool{}, teamOf: map[string]string{}, profiles: map[string]values{}, remembered: map[string]memory{},
	}
	for _, k := range where(d.kinds, func(k kind) bool { return !k.rolling() }) {
		b.series = append(b.series, b.newSeries(k))
	}
	b.advance(now)
	return b
}

// clone copies what a command may change before it is refused.
func (b *board) clone() *board {
	c := *b
	c.series, c.profiles = nil, maps.Clone(b.profiles)
	for _, s := range b.series {
		copied := *s
		copied.tables = nil
		for _, t := range s.tables {
			copied.tables = append(copied.tables, new(*t))
		}
		c.series = append(c.series, &copied)
	}
	return &c
}

func (b *board) kept() (tables []*table) {
	for _, s := range b.series {
		tables = append(tables, s.tables...)
	}
	return tables
}

func (b *board) open() []*table { return where(b.kept(), func(t *table) bool { return !t.closed }) }

// changeable returns the periods that are not final.
func (b *board) changeable() []*table {
	return where(b.kept(), func(t *table) bool { return !t.final })
}

// ranked returns the rows that have a position, in order.
func (b *board) ranked(t *table) []row {
	slices.SortStableFunc(t.rows, t.order(len(t.terms)))
	return where(t.rows, func(r row) bool { return t.qualifies(r) && !b.hides(t, r) })
}

func (b *board) hides(t *table, r row) bool {
	if t.final {
		return r.hidden
	}
	return b.hidden[r.name]
}

// team returns the team that a row has in its period.
func (b *board) team(t *table, r row) string {
	if t.closed {
		return r.team
	}
	return b.teamOf[r.name]
}

func (b *board) applyCap(t *table) {
	if t.cap > 0 {
		for _, r := range part(b.ranked(t), t.cap, many) {
			t.rows = without(t.rows, r.name)
		}
	}
}

// info accepts any spelling of the definition, and any memory above zero.
func (b *board) info(got reply) reply {
	definition, memory := casetest.String("the definition"), casetest.String("a size")
	if len(got.Items) == 10 {
		var args words
		for _, word := range got.Items[1].Items {
			args.rest = append(args.rest, word.Text)
		}
		if d, adopt := parseDefinition(&args, "ADOPT"); b.same(d) && !adopt {
			definition = got.Items[1]
		}
		if size := got.Items[9]; size.Type == casetest.IntType && size.Text >= "1" {
			memory = size
		}
	}
	var names []reply
	for _, f := range b.fields {
		names = append(names, casetest.String(f.name))
	}
	return casetest.Array(
		casetest.String("definition"), definition,
		casetest.String("fields"), casetest.Array(names...),
		casetest.String("rows"), casetest.Int(len(b.ranked(b.current()))),
		casetest.String("hidden"), casetest.Int(len(b.hidden)),
		casetest.String("memory"), memory,
	)
}
