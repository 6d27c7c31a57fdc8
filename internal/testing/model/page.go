package model

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A walk is the place that the board's latest cursor marks: just behind the
// last row returned, as that row was then.
type walk struct {
	period     string
	last       row
	under      *definition
	amendments int // of the period, so far
}

// sameOrder reports whether a cursor that was made under d holds under other.
func (d *definition) sameOrder(other *definition) bool {
	retyped := func(f *field) bool { return d.namedBy(len(d.terms), f) && !other.hasLike(f) }
	return slices.Equal(d.terms, other.terms) && !slices.ContainsFunc(d.fields, retyped) && d.ties == other.ties && d.carry == other.carry
}

func (b *board) page(args *words, got reply) reply {
	resumed, count, c := args.next() != "0", args.count(), b.parseChoice(args, viewClauses)
	if resumed {
		c.period = b.walk.period
		t, _ := b.choose(c.period)
		require(t != nil && b.walk.under.sameOrder(t.definition))
	}
	v := b.view(c, "")
	left := where(v.rows, func(r row) bool { return !resumed || v.order(r, b.walk.last) > 0 })
	if t := v.table; resumed && t.ties == "MEMBER" && t.lostName && t.amendments != b.walk.amendments {
		left = v.resumeAmongTies(b.walk.last, got)
	}
	rows := part(left, 0, count)
	cursor := casetest.String("0")
	if len(rows) < len(left) {
		b.walk = walk{v.table.label, rows[len(rows)-1], v.table.definition, v.table.amendments}
		cursor = casetest.String("a cursor")
		if len(got.Items) == 2 && got.Items[0].Text != "0" {
			cursor.Text = got.Items[0].Text
		}
	}
	return casetest.Array(cursor, v.list(rows))
}

// resumeAmongTies returns the rest of a walk that may go on from any of the rows that
// are tied with last: the exception that docs/boards.md states under "Walking a board".
func (v *view) resumeAmongTies(last row, got reply) []row {
	first := ""
	if len(got.Items) == 2 && len(got.Items[1].Items) > 0 {
		first = got.Items[1].Items[0].Items[1].Text
	}
	for i, r := range v.rows {
		last.tieName = r.tieName
		if order := v.order(r, last); order > 0 || order == 0 && r.name == first {
			return v.rows[i:]
		}
	}
	return nil
}
