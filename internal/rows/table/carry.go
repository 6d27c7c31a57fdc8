package table

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
)

// Carry returns the Rows with which the next period starts: every row of t, at
// zero, and in t's order. It changes neither t, which is numbered, nor its Roster.
//
// If t is closed, the new rows keep their origins. Their pages are as narrow as
// rows at zero can be, and their leaves are full; see BenchmarkNewYear.
func (t *Table) Carry() *Rows {
	next := &Table{Rows: NewNumbered(t.layout, t.epochs), Roster: t.Roster, GroupNames: t.GroupNames}
	next.cloneValuesOf(t.Rows)
	if t.extra != nil {
		next.extra.erased = t.extra.erased.clone(t.epochs)
	}
	next.carryIndex(t.Rows)

	// The rows are copied as they lie in memory, which is far quicker than in their order.
	var room Words
	for r := range t.Each {
		words, previous, place := t.Words(r, &room), int64(number.Unset), skiplist.Nowhere
		if position, ok := t.Position(All, r); ok {
			previous = int64(t.Origin(position))
			if next.all.list != nil {
				place = skiplist.Loaded(uint32(position))
			}
		}
		t.layout.carryOver(words, previous)
		next.numbered.addLike(t.epochs, r, t.layout.columns, t.numbered)
		next.setWords(r, words)
		next.setPlace(All, r, place)
		if len(t.layout.Texts) > 0 {
			next.setWord(r, t.layout.textColumn, t.Word(r, t.layout.textColumn))
		}
	}
	next.buildGroups(false)
	return next.Rows
}

// carryIndex builds the index All without reading a row, since the key of a row
// at zero follows from its position before. It does not tell the rows their places.
func (t *Table) carryIndex(before *Rows) {
	l, n := t.layout, before.Len(All)
	if n <= fewRows {
		t.all.few = make([]Row, n)
		before.Fill(All, t.all.few, 0)
		return
	}
	var blank Words
	l.carryOver(blank[:], 0)
	prefix := l.leading(All, l.Carry).Key(blank[:])
	t.all.list = new(skiplist.New(t.epochs))
	loader := t.all.list.LoadFull()
	for position, r := range before.inOrder {
		loader.Append(prefix.ThenDistinct(int64(before.Origin(position))).Low(), r, position == 0 && l.Dense > 0)
	}
	loader.Finish()
}

// carryOver turns a row's words into those with which it starts the next period.
func (l *Layout) carryOver(words []int64, position int64) {
	for _, t := range l.Terms[1:l.Carry] {
		words[t.Word] = number.Unset
		if t.Kind == sortkey.Ratio {
			words[t.Divisor] = number.Unset
		}
	}
	words[l.Terms[0].Word], words[l.Previous] = 0, position
}
