package table

import (
	"encoding/binary"
	"slices"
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
	if t.layout.Ties == TiesMember && t.formerName(r) == "" {
		t.orderBy(r, string(t.Name(r, nil)))
	}
}

func (t *Rows) formerName(r Row) string {
	if t.extra == nil {
		return ""
	}
	return t.extra.formerNames.get(t, r, 0)
}

// OrderByNames must precede a change that places a row, which may exist, by these words.
//
// Among equals of which one is an alias, Rows that were loaded cannot compare as those
// in memory do, since the former names are gone. So all those equals get names to be
// ordered by that follow from their present names and places alone, and the row itself
// is ordered by its own name unless it is one of them. Without an alias it does nothing.
func (t *Table) OrderByNames(r Row, exists bool, words []int64) {
	if t.extra == nil || t.extra.formerNames == nil && !t.extra.namesLost {
		return
	}
	var room Words
	compare := func(position int) int {
		return t.layout.orders[All].Compare(t.Words(t.At(All, position), &room), words)
	}
	from := sort.Search(t.Len(All), func(position int) bool { return compare(position) >= 0 })
	equals := make([]Row, sort.Search(t.Len(All), func(position int) bool { return compare(position) > 0 })-from)
	t.Fill(All, equals, from)
	if exists && !slices.Contains(equals, r) {
		t.orderBy(r, "")
	}
	names, differs := make([]string, len(equals)), false
	var highest, last string
	for i, equal := range equals {
		if name := string(t.Name(equal, nil)); name > last {
			highest, last = name, name
		} else {
			names[i] = string(binary.BigEndian.AppendUint32([]byte(highest+"\x00"), uint32(i)))
			last = names[i]
		}
		differs = differs || names[i] != t.formerName(equal)
	}
	if !differs {
		return
	}
	for _, equal := range equals {
		t.SetRanked(equal, false)
	}
	for i, equal := range equals {
		t.orderBy(equal, names[i])
		t.SetRanked(equal, true)
	}
}

// orderBy gives a row a former name, or takes it away if that is empty. The row does not move.
func (t *Table) orderBy(r Row, name string) {
	if name == t.formerName(r) {
		return
	}
	x := t.editExtra()
	if x.formerNames == nil {
		x.formerNames = newTextStore(t.epochs, t.layout.formerColumn, 1)
	}
	x.formerNames.set(t.Rows, r, 0, name)
}

// lostNames reports whether rows were loaded at the places of names that are gone.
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
