package table

import (
	"bytes"

	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// allOwner and teamOwner are a Table, as each of its indexes sees it.
type (
	allOwner  Table
	teamOwner Table
)

func (o *allOwner) Before(a, b Row) bool            { return (*Table)(o).before(All, a, b) }
func (o *allOwner) Placed(r Row, p skiplist.Place)  { o.rows.SetTag(r, uint32(p)) }
func (o *teamOwner) Before(a, b Row) bool           { return (*Table)(o).before(ByTeam, a, b) }
func (o *teamOwner) Placed(r Row, p skiplist.Place) { o.rows.EditWords(r)[o.layout.Width] = int64(p) }

func (o *allOwner) Key(r Row) uint64         { return (*Table)(o).key(All, r) }
func (o *teamOwner) Key(r Row) uint64        { return (*Table)(o).key(ByTeam, r) }
func (*allOwner) Touch(skiplist.Candidates)  {}
func (*teamOwner) Touch(skiplist.Candidates) {}

func (t *Table) owner(x Index) skiplist.Owner {
	if x == All {
		return (*allOwner)(t)
	}
	return (*teamOwner)(t)
}

func (t *Table) place(x Index, r Row) skiplist.Place {
	switch {
	case x == All:
		return skiplist.Place(t.rows.Tag(r))
	case t.layout.Teams:
		return skiplist.Place(t.rows.Words(r)[t.layout.Width])
	}
	return skiplist.Nowhere
}

func (t *Table) before(x Index, a, b Row) bool {
	if order := t.layout.orders[x].Compare(t.rows.Words(a), t.rows.Words(b)); order != 0 {
		return order < 0
	}
	return bytes.Compare(t.rows.Name(a), t.rows.Name(b)) < 0
}

func (t *Table) key(x Index, r Row) uint64 {
	name, words := t.rows.Row(r)
	return t.layout.key(x, words, name).Low()
}

func (t *Table) sameGroup(x Index, a, b Row) bool {
	return t.layout.sameGroup(x, t.rows.Words(a), t.rows.Words(b))
}

// enter puts a row into the indexes in which it belongs.
func (t *Table) enter(r Row) {
	t.link(All, r)
	if t.layout.inTeam(t.rows.Words(r)) {
		t.link(ByTeam, r)
	}
}

// leave takes a row out of the indexes that it is in.
func (t *Table) leave(r Row) {
	t.unlink(All, r)
	if t.layout.Teams {
		t.unlink(ByTeam, r)
	}
}

// link and unlink keep the first row of each dense rank marked.
func (t *Table) link(x Index, r Row) {
	list := &t.lists[x]
	p := list.Insert(t.owner(x), t.key(x, r), r)
	if t.layout.Dense == 0 {
		return
	}
	if prev, ok := list.Prev(p); ok && t.sameGroup(x, prev, r) {
		return
	}
	list.Mark(p, true)
	if next, ok := list.Next(p); ok && t.sameGroup(x, next, r) {
		list.Mark(t.place(x, next), false)
	}
}

func (t *Table) unlink(x Index, r Row) {
	list, p := &t.lists[x], t.place(x, r)
	if p == skiplist.Nowhere {
		return
	}
	if t.layout.Dense > 0 && list.Marked(p) {
		list.Mark(p, false)
		if next, ok := list.Next(p); ok {
			list.Mark(t.place(x, next), true)
		}
	}
	owner := t.owner(x)
	list.Delete(owner, p)
	owner.Placed(r, skiplist.Nowhere)
}

// build builds an index from the bottom up, out of n rows that are in order.
func (t *Table) build(x Index, n int, row func(i int) Row) {
	loader, owner := t.lists[x].Load(), t.owner(x)
	for i := range n {
		r := row(i)
		first := t.layout.Dense > 0 && (i == 0 || !t.sameGroup(x, row(i-1), r))
		owner.Placed(r, loader.Append(t.key(x, r), r, first))
	}
	loader.Finish()
}
