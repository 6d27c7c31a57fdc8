package table

import (
	"github.com/tiebreakdb/tiebreak/internal/paged"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A saved row is its name, its words and its texts. Closed rows are a list of
// them, in order. A Table is such a list, and then a list of its hidden rows.

// SaveRows writes the rows that have a position. Nothing of an erased row, or
// of a renamed row's old name, is among it.
func (l *Layout) SaveRows(e *wire.Encoder, rows Rows) {
	e.Len(rows.Len(All))
	scratch := make([]int64, l.Width)
	each(rows, func(_ int, r Row) bool {
		l.saveRow(e, rows, r, scratch)
		return e.Err() == nil
	})
}

func (l *Layout) saveRow(e *wire.Encoder, rows Rows, r Row, scratch []int64) {
	e.Bytes(rows.Name(r))
	for _, word := range rows.Words(r, scratch) {
		e.Int(word)
	}
	for i := range l.Texts {
		e.String(rows.Text(r, i))
	}
}

// SaveTable writes t, which may be nil.
func (l *Layout) SaveTable(e *wire.Encoder, t *Table) {
	l.SaveRows(e, t)
	hidden := t.Size() - t.Len(All)
	e.Len(hidden)
	for r := Row(0); hidden > 0; r++ {
		if t.Hidden(r) {
			l.saveRow(e, t, r, nil)
			hidden--
		}
	}
}

// loadRows reads a list of rows. add borrows its arguments.
func (l *Layout) loadRows(d *wire.Decoder, add func(name []byte, words []int64, texts []string)) {
	var name []byte
	words, texts := make([]int64, l.Width), make([]string, len(l.Texts))
	d.Each(func() {
		name = append(name[:0], d.Bytes()...)
		for i := range words {
			words[i] = d.Int()
		}
		for i := range texts {
			texts[i] = d.String()
		}
		add(name, words, texts)
	})
}

// LoadClosed reads what SaveRows wrote.
func (l *Layout) LoadClosed(d *wire.Decoder) *Closed {
	p := newPacker(l)
	if l.loadRows(d, p.add); p.n == 0 {
		return nil
	}
	rows, distinct := p.finish()
	if !distinct {
		d.Fail("a closed period has a member twice")
	}
	return newClosed(l, rows, rows.Memory())
}

// LoadTable reads what SaveTable wrote. It returns nil if there are no rows.
func (l *Layout) LoadTable(d *wire.Decoder, clock *paged.Clock) *Table {
	t := New(l, clock)
	loader := t.rows.Load()
	add := func(name []byte, words []int64, texts []string) {
		r := loader.Append(name)
		t.fill(r, words)
		for i, text := range texts {
			t.SetText(r, i, text)
		}
	}
	l.loadRows(d, add)
	ranked := t.Size()
	l.loadRows(d, add)
	if !loader.Finish() {
		d.Fail("a period has a member twice")
	}
	for r := 1; r < ranked; r++ {
		if !t.before(All, Row(r-1), Row(r)) {
			d.Fail("a period's rows are out of order")
		}
	}
	if d.Err() != nil || t.Size() == 0 {
		return nil
	}
	t.build(All, ranked, func(i int) Row { return Row(i) })
	if l.Teams {
		order := l.sortByTeam(t, ranked)
		t.build(ByTeam, len(order), func(i int) Row { return order[i] })
	}
	return t
}
