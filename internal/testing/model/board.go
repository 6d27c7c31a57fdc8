package model

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

type board struct {
	*definition
	location   *time.Location
	series     []*series
	hidden     map[string]bool
	teamOf     map[string]string
	remembered map[string]memory
	writes     int // how many have been applied
	walk       walk
}

type table struct {
	period
	closed      bool
	rows, teams []row
}

type row struct {
	name     string
	unranked bool // it was hidden when its period ended
	values   []*value
	terms    []*big.Rat // follow from values
	reached  int        // the write by which it reached these terms
	previous int        // its final position in the period before, or 0
	tieName  string     // its name when its period closed
	team     string     // its team when its period closed
}

func newBoard(d *definition, now time.Time) *board {
	location, err := time.LoadLocation(d.zone)
	require(err == nil, d.zone)
	b := &board{definition: d, location: location, hidden: map[string]bool{}, teamOf: map[string]string{}, remembered: map[string]memory{}}
	for _, k := range d.kinds {
		b.series = append(b.series, &series{k, []*table{{period: k.periodAt(location, now)}}})
	}
	return b
}

// open returns the open period of each kind.
func (b *board) open() (tables []*table) {
	for _, s := range b.series {
		tables = append(tables, s.tables[0])
	}
	return tables
}

func (b *board) kept() (tables []*table) {
	for _, s := range b.series {
		tables = append(tables, s.tables...)
	}
	return tables
}

func find(rows []row, name string) int {
	return slices.IndexFunc(rows, func(r row) bool { return r.name == name })
}

func without(rows []row, name string) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.name == name })
}

// holding returns r with other values.
func (b *board) holding(r row, values []*value) row {
	r.values, r.terms = values, nil
	for _, t := range b.terms {
		r.terms = append(r.terms, t.of(values))
	}
	return r
}

// compareTerms is negative if the terms from one up to another put x ahead.
func (b *board) compareTerms(x, y row, from, to int) int {
	for i := from; i < to; i++ {
		if c := b.definition.terms[i].compare(x.terms[i], y.terms[i]); c != 0 {
			return c
		}
	}
	return 0
}

// order returns the whole order of rows by their first n terms.
func (b *board) order(n int) func(x, y row) int {
	return func(x, y row) int {
		// Less one, "no position" wraps round to come last.
		c := cmp.Or(b.compareTerms(x, y, 0, b.carry), cmp.Compare(uint(x.previous-1), uint(y.previous-1)), b.compareTerms(x, y, b.carry, n))
		switch {
		case c != 0:
			return c
		case b.ties == "FIRST":
			return x.reached - y.reached
		case b.ties == "LAST":
			return y.reached - x.reached
		}
		return strings.Compare(x.tieName, y.tieName)
	}
}

// visible returns the rows that have a position, in order.
func (b *board) visible(t *table) []row {
	slices.SortStableFunc(t.rows, b.order(len(b.terms)))
	return slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return r.unranked || !t.closed && b.hidden[r.name] })
}

func (b *board) applyCap(t *table) {
	if b.cap == 0 {
		return
	}
	for i, r := range b.visible(t) {
		if i >= b.cap {
			t.rows = without(t.rows, r.name)
		}
	}
}

func (b *board) del(member string) (had bool) {
	for _, t := range b.open() {
		had = had || find(t.rows, member) >= 0
		t.rows = without(t.rows, member)
	}
	return had
}

func (b *board) hide(member string) bool {
	was := b.hidden[member]
	b.hidden[member] = true
	return !was
}

func (b *board) show(member string) bool {
	was := b.hidden[member]
	delete(b.hidden, member)
	for _, t := range b.open() {
		b.applyCap(t)
	}
	return was
}

// join takes the members out of their teams if team is empty.
func (b *board) join(team string, members []string) reply {
	require(b.teams > 0, "TEAMS")
	return count(members, func(member string) bool {
		was := b.teamOf[member]
		b.teamOf[member] = team
		return was != team
	})
}

func (b *board) knows(member string) bool {
	hasRow := func(t *table) bool { return find(t.rows, member) >= 0 }
	return b.hidden[member] || b.teamOf[member] != "" || slices.ContainsFunc(b.kept(), hasRow)
}

func (b *board) erase(member, alias string) {
	maps.DeleteFunc(b.remembered, func(_ string, m memory) bool { return m.member == member })
	if !b.knows(member) {
		return
	}
	if alias != "" {
		b.hidden[alias], b.teamOf[alias] = b.hidden[member], b.teamOf[member]
	}
	delete(b.hidden, member)
	delete(b.teamOf, member)
	for _, t := range b.kept() {
		if i := find(t.rows, member); i >= 0 && alias != "" {
			b.rename(&t.rows[i], alias, t.closed)
		}
		t.rows = without(t.rows, member)
	}
}

func (b *board) rename(r *row, alias string, closed bool) {
	r.name, r.values = alias, slices.Clone(r.values)
	if !closed {
		r.tieName = alias
	}
	for i, f := range b.fields {
		if f.holds == "TEXT" {
			r.values[i] = nil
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
		if d, adopt := parseDefinition(&args); b.same(d) && !adopt {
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
	marked := count(slices.Collect(maps.Keys(b.hidden)), func(member string) bool { return b.hidden[member] })
	return casetest.Array(
		casetest.String("definition"), definition,
		casetest.String("fields"), casetest.Array(names...),
		casetest.String("rows"), casetest.Int(len(b.visible(b.open()[0]))),
		casetest.String("hidden"), marked,
		casetest.String("memory"), memory,
	)
}
