package table

import (
	"github.com/tiebreakdb/tiebreak/internal/number"
	"github.com/tiebreakdb/tiebreak/internal/skiplist"
)

// Carry returns the Table with which the next period starts: every row of t,
// at zero, and in t's order. t must not change afterwards.
func (t *Table) Carry() *Table {
	l := t.layout
	next := &Table{
		layout: l, clock: t.clock, rows: t.rows.Clone(), texts: t.texts.Clone(), textBytes: t.textBytes,
		lists: [2]skiplist.List{skiplist.New(t.clock), skiplist.New(t.clock)},
	}
	loader := next.lists[All].Load()
	each(t, func(position int, r Row) bool {
		words := next.rows.EditWords(r)
		l.carryOver(words, int64(position))
		next.rows.SetTag(r, uint32(loader.Append(l.orders[All].Key(words).Low(), r, position == 0 && l.Dense > 0)))
		return true
	})
	loader.Finish()
	if t.Size() > t.Len(All) {
		for r := range Row(t.Size()) {
			if t.Hidden(r) {
				l.carryOver(next.rows.EditWords(r), number.Unset)
			}
		}
	}
	return next
}
