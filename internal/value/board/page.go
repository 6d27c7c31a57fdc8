package board

import (
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// NoCursor starts a walk by pages, and ends it.
const NoCursor = "0"

// OpenPage opens the view that q chooses, in the period in which the walk
// began. It returns the positions of the count rows after a cursor, and the
// cursor of the next page.
func (v *View) OpenPage(b *Board, q Query, after []byte, count int) (from, to int, next string, err error) {
	g, err := b.checkQuery(&q)
	if err != nil {
		return 0, 0, "", err
	}
	if string(after) == NoCursor {
		err = v.Open(b, q)
	} else {
		from, err = v.resume(b, &q, g, after)
	}
	if err != nil {
		return 0, 0, "", err
	}
	from, to = v.Top(count, from)
	if to == v.Len() {
		return from, to, NoCursor, nil
	}
	k := v.cursorAt(to-1, &q, g)
	if v.schema.Ties == table.TiesMember && !q.Teams && b.isFinal(v.period) {
		k.origin, k.reorderings = v.origin(to-1), b.rowsOf(v.period).reorderings
	}
	return from, to, k.String(), nil
}

func (v *View) resume(b *Board, q *Query, g group, text []byte) (position int, err error) {
	k, err := b.parseCursor(text)
	if err != nil || k.teams != q.Teams || k.portable && k.group != hashOfGroup(q, g) {
		return 0, errCursor(text)
	}
	if !b.keeps(k.period) {
		return 0, errNoPeriod("the period in which the walk began is no longer kept")
	}
	v.open(b, k.period, q, g)
	if k.portable && k.order != v.rules.order {
		return 0, fault.Invalid("cursor " + fault.Quote(text) + " is from a ranking with other terms, types or TIES: start with 0")
	}
	if !v.restoreWords(&k) {
		return 0, errCursor(text)
	}
	return v.after(&k), nil
}

// after returns the position that follows a cursor's row.
func (v *View) after(k *cursor) int {
	if k.origin >= 0 && k.reorderings == v.board.rowsOf(v.period).reorderings {
		return sort.Search(v.Len(), func(position int) bool { return v.origin(position) > k.origin })
	}
	// The period may have closed since, so a row that has not moved is a surer
	// mark than its name.
	if position, ok := v.Position(k.member); ok {
		v.At(position)
		words := v.row.words
		if words[v.schema.Arrival] == k.words[v.schema.Arrival] && v.schema.Terms.Compare(words, k.words) == 0 {
			return position + 1
		}
	}
	return v.table.Seek(v.index, table.Probe{Words: k.words, Terms: table.Whole, Name: k.member, After: true}) - v.from
}

// origin returns where the row at a position stood among all members when the
// period ended.
func (v *View) origin(position int) int {
	position, _ = v.table.Position(table.All, v.table.At(v.index, v.from+position))
	return v.table.Origin(position)
}
