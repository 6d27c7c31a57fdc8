package table

import (
	"bytes"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Load reads what Save wrote into t, which is new. It returns t's Rows, or nil
// if there are no rows.
func (t *Table) Load(d *wire.Decoder, closed bool) *Rows {
	l := loader{Table: t, d: d, closed: closed}
	if t.named != nil {
		l.names = t.named.Loader()
	}
	l.ranked()
	if !closed || d.Level() >= wire.Level2 {
		d.Each(func() {
			l.name = append(l.name[:0], d.Bytes()...)
			l.row()
		})
	}
	if t.named != nil && !l.names.Finish() {
		d.Fail(memberTwice)
	}
	if d.Err() != nil || t.Size() == 0 {
		return nil
	}
	t.buildGroups(closed)
	return t.Rows
}

const memberTwice = "a period has a member twice"

type loader struct {
	*Table
	d      *wire.Decoder
	closed bool
	names  dict.Loader

	name, lastName   []byte
	words, lastWords Words
}

func (l *loader) ranked() {
	n := l.d.Len()
	b, first := l.buildIndex(All, n, l.closed), true
	for origin := 0; origin < n && l.d.Err() == nil; origin++ {
		l.name = append(l.name[:0], l.d.Bytes()...)
		if l.closed && len(l.name) == 0 {
			l.skipOrigin(origin)
			continue
		}
		r, words := l.row()
		if !first {
			l.checkOrder()
		}
		if l.d.Err() == nil {
			b.add(r, words)
		}
		copy(l.lastWords[:], words)
		l.name, l.lastName, first = l.lastName, l.name, false
	}
	b.finish()
}

func (l *loader) checkOrder() {
	order := l.layout.orders[All].Compare(l.lastWords[:], l.words[:])
	switch {
	case order < 0, order == 0 && bytes.Compare(l.lastName, l.name) < 0:
	case order == 0 && l.closed && l.layout.Ties == TiesMember:
		l.editExtra().namesLost = true // a row here is at the place of a former name
	default:
		l.d.Fail("a period's rows are out of order")
	}
}

// row reads the rest of the row that has l.name, and adds it to no index.
func (l *loader) row() (r Row, words []int64) {
	words = l.words[:l.layout.Width]
	for i := range words {
		words[i] = l.d.Int()
	}
	for _, g := range l.layout.Groups {
		if g.Named && words[g.Word] != number.Unset && !l.GroupNames.Has(words[g.Word]) {
			l.d.Fail("a row's team or group is missing")
		}
	}
	r = l.add()
	if l.d.Err() != nil {
		return r, words
	}
	l.setWords(r, words)
	l.countGroups(words, 1)
	for i := range l.layout.Texts {
		if text := l.d.String(); text != "" {
			l.SetText(r, i, text)
		}
	}
	return r, words
}

func (l *loader) add() Row {
	if l.named != nil {
		return l.names.Append(l.name)
	}
	r := l.Roster.Ensure(l.name).Number
	if l.numbered.contains(r) {
		l.d.Fail(memberTwice)
	} else {
		l.numbered.add(l.epochs, r, l.layout.columns)
	}
	return r
}
