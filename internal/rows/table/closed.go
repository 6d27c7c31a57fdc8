package table

import (
	"bytes"
	"sort"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// Compact suits the indexes to a period that has ended, in constant time. They
// then take two fifths of the memory, and a write to them has to read about six
// more rows in each.
func (t *Rows) Compact() {
	for x := range t.layout.indexes() {
		if list := t.index(x).list; list != nil {
			list.DropKeys()
		}
	}
}

// DeleteUnranked deletes the rows that are not ranked.
func (t *Table) DeleteUnranked() {
	var rows []Row
	for r := range t.Each {
		if len(rows) == t.Size()-t.Len(All) {
			break
		}
		if !t.Ranked(r) {
			rows = append(rows, r)
		}
	}
	for i := range rows {
		t.Delete(rows[len(rows)-1-i]) // from the last, so that none of the others is renumbered
	}
}

// Under TiesMember, a row of a closed period keeps its place when it gets an
// alias. The names are then no longer in order, and the name that placed the row
// must not be saved. Two things keep a walk through such rows exact: each row's
// origin, which is saved, and the former names, which only memory holds.

// KeepOrder has a row go on being ordered by the name that it has now.
func (t *Table) KeepOrder(r Row) {
	if t.layout.Ties != TiesMember || t.formerName(r) != "" {
		return
	}
	x := t.editExtra()
	if x.formerNames == nil {
		x.formerNames = newTextStore(t.epochs, t.layout.formerColumn, 1)
	}
	x.formerNames.set(t.Rows, r, 0, string(t.Name(r, nil)))
}

func (t *Rows) formerName(r Row) string {
	if t.extra == nil {
		return ""
	}
	return t.extra.formerNames.get(t, r, 0)
}

// hasAliases reports whether some rows may be at the places of names that they no longer have.
func (t *Rows) hasAliases() bool {
	return t.extra != nil && (t.extra.namesLost || t.extra.formerNames != nil)
}

// placeAmongAliases returns the position that a row with these words is to have in an
// index, which it joins after All.
//
// Rows that were loaded have no former names, and must come to the same position as those
// in memory. So it goes by the present names, with a binary search that is the same in both
// even where those are out of order. Among equals without an alias, that is the right place.
func (t *Table) placeAmongAliases(x Index, r Row, words []int64) int {
	t.extra.namesLost = true // the former names may no longer be in order either
	var room Words
	var buf, otherBuf dict.NameBuffer
	name := t.Name(r, &buf)
	own, _ := t.Position(All, r)
	return sort.Search(t.Len(x), func(position int) bool {
		other := t.At(x, position)
		if order := t.layout.orders[x].Compare(t.Words(other, &room), words); order != 0 {
			return order > 0
		}
		if x == All {
			return bytes.Compare(t.Name(other, &otherBuf), name) > 0
		}
		inAll, _ := t.Position(All, other)
		return inAll > own
	})
}

// lostNames reports whether the names by which rows are ordered may be out of order.
func (t *Rows) lostNames() bool { return t.extra != nil && t.extra.namesLost }

// sortName returns the name by which a row is ordered.
func (t *Table) sortName(r Row, buf *dict.NameBuffer) []byte {
	if name := t.formerName(r); name != "" {
		return []byte(name)
	}
	return t.Name(r, buf)
}

// Erase is Delete for a closed period: the other rows keep their origins.
func (t *Table) Erase(r Row) {
	if position, ok := t.Position(All, r); ok {
		t.skipOrigin(t.Origin(position))
	}
	t.Delete(r)
}

// Origin returns the position in All that the row now at a position had when the
// period ended. Neither Erase nor a restart changes a row's origin.
func (t *Rows) Origin(position int) int {
	if t.extra == nil || t.extra.erased == nil {
		return position
	}
	erased := &t.extra.erased.list
	return position + sort.Search(erased.Len(), func(i int) bool { return int(erased.At(i))-i > position })
}

func (t *Rows) skipOrigin(origin int) {
	x := t.editExtra()
	if x.erased == nil {
		x.erased = &origins{skiplist.New(t.epochs)}
	}
	x.erased.list.Insert(noOwner{}, uint64(origin), Row(origin))
}

// origins is a sorted set of origins. Each is both the key and the row of an entry.
type origins struct{ list skiplist.List }

// noOwner is the owner of a List whose keys are its rows, and are never deleted.
type noOwner struct{}

func (noOwner) Before(a, b Row) bool       { return a < b }
func (noOwner) Key(r Row) uint64           { return uint64(r) }
func (noOwner) Touch(skiplist.Candidates)  {}
func (noOwner) Placed(Row, skiplist.Place) {}

func (o *origins) clone(epochs *paged.Epochs) *origins {
	if o == nil {
		return nil
	}
	return &origins{o.list.Clone(epochs)}
}

func (o *origins) memory() int {
	if o == nil {
		return 0
	}
	return int(unsafe.Sizeof(*o)) + o.list.Memory()
}
