package table

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A saved row is its name, its words and its texts. Closed rows are a list of
// them, in order, where an empty name alone stands for an erased row and keeps
// the origins of those behind it. A Table is a list of its rows in order, and
// then a list of its hidden rows.

// SaveClosed writes rows, which are c.Rows or c.Carried. The name and values of
// an erased row, and a renamed row's old name, are not among it.
func (l *Layout) SaveClosed(e *wire.Encoder, c *Closed, rows Rows) {
	l.saveRanked(e, rows, c.Origin)
}

func (l *Layout) saveRanked(e *wire.Encoder, rows Rows, origin func(position int) int) {
	n := rows.Len(All)
	if n > 0 {
		n = origin(n-1) + 1
	}
	e.Len(n)
	saved, scratch := 0, make([]int64, l.Width)
	each(rows, func(position int, r Row) bool {
		for place := origin(position); saved < place; saved++ {
			e.Bytes(nil)
		}
		l.saveRow(e, rows, r, scratch)
		saved++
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
	l.saveRanked(e, t, func(position int) int { return position })
	hidden := t.Size() - t.Len(All)
	e.Len(hidden)
	for r := Row(0); hidden > 0; r++ {
		if t.Hidden(r) {
			l.saveRow(e, t, r, nil)
			hidden--
		}
	}
}

// loadRows reads a list of rows, and returns where it has erased ones. add
// borrows its arguments.
func (l *Layout) loadRows(d *wire.Decoder, add func(name []byte, words []int64, texts []string)) (gaps []int) {
	var name []byte
	var added int
	words, texts := make([]int64, l.Width), make([]string, len(l.Texts))
	d.Each(func() {
		if name = append(name[:0], d.Bytes()...); len(name) == 0 {
			gaps = append(gaps, added+len(gaps))
			return
		}
		for i := range words {
			words[i] = d.Int()
		}
		for i := range texts {
			texts[i] = d.String()
		}
		add(name, words, texts)
		added++
	})
	return gaps
}

// LoadClosed reads what SaveClosed wrote.
func (l *Layout) LoadClosed(d *wire.Decoder) *Closed {
	p := newPacker(l)
	gaps := l.loadRows(d, p.add)
	if p.n == 0 {
		return nil
	}
	rows, distinct := p.finish()
	if !distinct {
		d.Fail("a closed period has a member twice")
	}
	c := newClosed(l, rows, rows.Memory())
	c.base.gaps = gaps
	return c
}

// LoadTable reads what SaveTable wrote. It returns nil if there are no rows.
func (l *Layout) LoadTable(d *wire.Decoder, epochs *paged.Epochs) *Table {
	t := New(l, epochs)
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
