package table

import (
	"sort"
	"sync/atomic"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A Closed is the rows with which a period ended, less the hidden ones. Its
// methods take nil as empty.
//
// The rows themselves never change, so Compact needs no lock. What is erased
// is noted beside them by position, which packing leaves as it is.
type Closed struct {
	layout *Layout
	base   *Base
	edits  *edits // nil until something is erased
}

// A Base is a Closed's rows: the Table as it ended, and later the same packed.
type Base struct {
	rows atomic.Pointer[measured]
	gaps []int // the origins of the rows that were erased before these were loaded
}

func (b *Base) origin(position int) int {
	return position + sort.Search(len(b.gaps), func(i int) bool { return b.gaps[i]-i > position })
}

type measured struct {
	Rows
	bytes int
}

func newClosed(l *Layout, rows Rows, bytes int) *Closed {
	c := &Closed{layout: l, base: new(Base)}
	c.base.rows.Store(&measured{rows, bytes})
	return c
}

// Close returns t as a Closed, in constant time. t must not change afterwards.
func (t *Table) Close() *Closed {
	if t.Len(All) == 0 {
		return nil
	}
	return newClosed(t.layout, t, t.Memory())
}

// Base returns the rows of c, which is not nil, for compacting.
func (c *Closed) Base() *Base { return c.base }

// Compact packs the rows, unless they are packed or stop comes to be true. It
// may run beside anything but itself.
func (b *Base) Compact(stop func() bool) {
	t, open := b.rows.Load().Rows.(*Table)
	if !open {
		return
	}
	p := newPacker(t.layout)
	each(t, func(position int, r Row) bool {
		var texts []string
		if len(t.layout.Texts) > 0 {
			texts = t.texts.Item(r)
		}
		p.add(t.Name(r), t.Words(r, nil), texts)
		return position%chunkRows != 0 || !stop()
	})
	if p.n == t.Len(All) {
		rows, _ := p.finish() // a Table's names are distinct
		b.rows.Store(&measured{rows, rows.Memory()})
	}
}

// Rows returns the rows for one read. Their Find may return a row that has no
// position, which does not count.
func (c *Closed) Rows() Rows {
	if c == nil {
		return (*Table)(nil)
	}
	return c.withEdits(c.base.rows.Load().Rows)
}

// withEdits takes the rows as an argument, since packing renumbers them and may
// end at any time.
func (c *Closed) withEdits(base Rows) Rows {
	if c.edits == nil {
		return base
	}
	return &edited{base, c.layout, c.edits}
}

// Carried returns the rows as they would be in the next period under CARRY, if
// nobody wrote in it.
func (c *Closed) Carried() Rows {
	base := c.base.rows.Load().Rows
	return &carried{c.withEdits(base), base, c}
}

// Origin returns the position in All that the row now at a position had when
// the period ended. Neither erasing nor a restart changes a row's origin.
func (c *Closed) Origin(position int) int {
	if c.edits != nil {
		position = c.edits.erased[All].absent(position)
	}
	return c.base.origin(position)
}

// Has reports whether there is a row with the name.
func (c *Closed) Has(name []byte) bool {
	rows := c.Rows()
	r, ok := rows.Find(name)
	if ok {
		_, ok = rows.Position(All, r)
	}
	return ok
}

// Erase returns c without the named row or, given an alias that no row has,
// with the row under that name and its texts unset. It may change c itself,
// unless a snapshot is reading it.
func (c *Closed) Erase(epochs *paged.Epochs, name, alias []byte) *Closed {
	if !c.Has(name) {
		return c
	}
	if c.edits == nil || epochs.Shared(c.edits.born) {
		c = &Closed{c.layout, c.base, c.edits.fork(epochs)}
	}
	rows := edited{c.base.rows.Load().Rows, c.layout, c.edits}
	r, _ := rows.Find(name)
	if alias == nil {
		rows.erase(r)
	} else {
		rows.rename(r, alias)
	}
	return c
}

// Memory returns the bytes that c takes.
func (c *Closed) Memory() int {
	if c == nil {
		return 0
	}
	return int(unsafe.Sizeof(*c)) + c.base.rows.Load().bytes + 8*cap(c.base.gaps) + c.edits.memory()
}

// carried is Rows with every row at zero.
type carried struct {
	Rows
	base   Rows
	closed *Closed
}

func (c *carried) Words(r Row, scratch []int64) []int64 {
	words := scratch[:copy(scratch, c.Rows.Words(r, scratch))]
	position, _ := c.base.Position(All, r)
	c.closed.layout.carryOver(words, int64(c.closed.base.origin(position)))
	return words
}

func (c *carried) Seek(x Index, p Probe) int { return c.closed.layout.search(c, x, &p) }

// Groups is 1, since ranks look only at terms before CARRY.
func (*carried) Groups(Index, int) int { return 1 }
