package table

import (
	"bytes"
	"slices"
	"sort"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// An index is rows in one order. Up to fewRows of them are a plain slice, since
// the smallest List takes more memory than a board of ten rows.
type index struct {
	few  []Row
	list *skiplist.List // nil while there are few; each row has its place in it, plus one
}

const fewRows = 64

func (t *Rows) index(x Index) *index {
	if x == All {
		return &t.all
	}
	return &t.extra.groups[x-1].index
}

func (i *index) fork() index { return index{slices.Clone(i.few), copyOf(i.list)} }

func (i *index) clone(epochs *paged.Epochs) index {
	if i.list == nil {
		return i.fork()
	}
	return index{list: new(i.list.Clone(epochs))}
}

func (i *index) memory() int {
	if i.list == nil {
		return cap(i.few) * int(unsafe.Sizeof(Row(0)))
	}
	return int(unsafe.Sizeof(*i.list)) + i.list.Memory()
}

// place returns where a row is in the List of an index, or skiplist.Nowhere.
func (t *Rows) place(x Index, r Row) skiplist.Place {
	return skiplist.Place(t.Word(r, t.layout.placeColumn(x)) - 1)
}

func (t *Rows) setPlace(x Index, r Row, p skiplist.Place) {
	t.setWord(r, t.layout.placeColumn(x), int64(p+1))
}

// An owner is a Table as the List of the index Table.writing sees it.
type owner Table

func (t *Table) owner(x Index) *owner {
	t.writing = x
	return (*owner)(t)
}

func (o *owner) Before(a, b Row) bool           { return (*Table)(o).before(o.writing, a, b) }
func (o *owner) Placed(r Row, p skiplist.Place) { o.setPlace(o.writing, r, p) }

func (o *owner) Key(r Row) uint64 {
	var room Words
	return (*Table)(o).key(o.writing, r, o.Words(r, &room))
}

func (o *owner) Touch(rows skiplist.Candidates) {
	for _, r := range rows {
		o.loaded += o.TouchRow(r)
	}
}

func (t *Table) before(x Index, a, b Row) bool {
	var wordsA, wordsB Words
	if order := t.layout.orders[x].Compare(t.Words(a, &wordsA), t.Words(b, &wordsB)); order != 0 {
		return order < 0
	}
	var nameA, nameB dict.NameBuffer
	return bytes.Compare(t.sortName(a, &nameA), t.sortName(b, &nameB)) < 0
}

func (t *Table) key(x Index, r Row, words []int64) uint64 {
	if t.layout.Ties != TiesMember {
		return t.layout.orders[x].Key(words).Low()
	}
	var buf dict.NameBuffer
	return t.layout.key(x, words, t.sortName(r, &buf)).Low()
}

// sharesDenseRank reports whether row r has the dense rank of a row with these words.
func (t *Rows) sharesDenseRank(x Index, r Row, words []int64) bool {
	var room Words
	return t.layout.sameDenseRank(x, t.Words(r, &room), words)
}

// link puts a row, which has the given words, into an index. In a List, link and
// unlink keep the first row of each dense rank marked.
func (t *Table) link(x Index, r Row, words []int64) {
	in := t.index(x)
	if in.list == nil {
		at := t.placeAmongFew(x, r, words)
		if len(in.few) == cap(in.few) { // It grows in small steps, where append would double it.
			in.few = append(paged.Make[Row](len(in.few) + 1)[:0], in.few...)
		}
		in.few = slices.Insert(in.few, at, r)
		if len(in.few) > fewRows {
			t.rebuild(x, in.few)
		}
		return
	}
	var p skiplist.Place
	if t.hasAliases() {
		p = in.list.InsertAt(t.owner(x), t.placeAmongAliases(x, r, words), t.key(x, r, words), r)
	} else {
		p = in.list.Insert(t.owner(x), t.key(x, r, words), r)
	}
	if t.layout.Dense == 0 {
		return
	}
	if prev, ok := in.list.Prev(p); ok && t.sharesDenseRank(x, prev, words) {
		return
	}
	in.list.Mark(p, true)
	if next, ok := in.list.Next(p); ok && t.sharesDenseRank(x, next, words) {
		in.list.Mark(t.place(x, next), false)
	}
}

func (t *Table) placeAmongFew(x Index, r Row, words []int64) int {
	if t.hasAliases() {
		return t.placeAmongAliases(x, r, words)
	}
	few := t.index(x).few
	return sort.Search(len(few), func(i int) bool { return t.before(x, r, few[i]) })
}

// unlink takes a row out of an index, and reports whether it was in it. It does
// not look at the row's words.
func (t *Table) unlink(x Index, r Row) bool {
	in := t.index(x)
	if in.list == nil {
		at := slices.Index(in.few, r)
		if at >= 0 {
			in.few = slices.Delete(in.few, at, at+1)
		}
		return at >= 0
	}
	p := t.place(x, r)
	if p == skiplist.Nowhere {
		return false
	}
	if t.layout.Dense > 0 && in.list.Marked(p) {
		in.list.Mark(p, false)
		if next, ok := in.list.Next(p); ok {
			in.list.Mark(t.place(x, next), true)
		}
	}
	in.list.Delete(t.owner(x), p)
	t.setPlace(x, r, skiplist.Nowhere)
	if n := in.list.Len(); n <= fewRows/4 {
		rows := make([]Row, n)
		in.list.Fill(rows, 0)
		t.rebuild(x, rows)
	}
	return true
}

// move gives a row, if it is in an index, the place there that its new words give it.
func (t *Table) move(x Index, r Row, words []int64) {
	list := t.index(x).list
	if list == nil || t.layout.Dense > 0 || t.hasAliases() {
		if t.unlink(x, r) {
			t.link(x, r, words)
		}
	} else if p := t.place(x, r); p != skiplist.Nowhere {
		list.Move(t.owner(x), p, t.key(x, r, words), r)
	}
}

func (t *Rows) renumber(x Index, from, to Row) {
	in := t.index(x)
	if in.list == nil {
		if at := slices.Index(in.few, from); at >= 0 {
			in.few[at] = to
		}
	} else if p := t.place(x, to); p != skiplist.Nowhere {
		in.list.Renumber(p, to)
	}
}

// rewritten must follow a change to a row that does not move it; see Stamp.
func (t *Rows) rewritten(r Row) {
	if t.all.list == nil {
		return
	}
	if p := t.place(All, r); p != skiplist.Nowhere {
		t.all.list.Rewritten(p)
	}
}
