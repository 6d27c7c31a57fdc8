// Package hash is Redis's hash, and its set, which is a hash without values.
//
// A small one is a single packed slice, in the order of insertion. A larger
// one is a dict, so it grows a page at a time, freezes for a snapshot in
// constant time, and can be scanned while it changes. The order of the entries
// depends only on the changes made, and survives Save and Load.
package hash

import (
	"bytes"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// An Entry is a field and its value, or a member of a Set. Both are valid
// until the next change.
type Entry struct{ Name, Value []byte }

// A Hash maps fields to values.
type Hash struct{ Table }

// New returns an empty Hash.
func New() *Hash { return new(Hash) }

// Type returns what TYPE calls a Hash.
func (*Hash) Type() string { return "hash" }

// Fork returns a Hash that shares its pages with h. One of the two must be frozen.
func (h *Hash) Fork() *Hash { return &Hash{h.fork()} }

// Clone returns a Hash with the same entries that shares no page with h.
func (h *Hash) Clone() *Hash { return &Hash{h.clone()} }

// A Set is a set of members: a Table whose values are all empty.
type Set struct{ Table }

// NewSet returns an empty Set.
func NewSet() *Set { return new(Set) }

// Type returns what TYPE calls a Set.
func (*Set) Type() string { return "set" }

// Fork returns a Set that shares its pages with s. One of the two must be frozen.
func (s *Set) Fork() *Set { return &Set{s.fork()} }

// Clone returns a Set with the same members that shares no page with s.
func (s *Set) Clone() *Set { return &Set{s.clone()} }

// A Table is what a Hash and a Set are made of. The zero Table can be read.
type Table struct {
	small packed
	large *indexed // nil until the table outgrows small
}

// Len returns the number of entries.
func (t *Table) Len() int {
	if t.large != nil {
		return t.large.names.Len()
	}
	return t.small.n
}

// Get returns the value under a name, which is valid until the next change.
func (t *Table) Get(name []byte) ([]byte, bool) {
	if t.large != nil {
		return t.large.get(name)
	}
	offset, ok := t.small.find(name)
	if !ok {
		return nil, false
	}
	entry, _ := t.small.decode(offset)
	return entry.Value, true
}

// Put stores copies of a name and its value, and reports whether the name is new.
func (t *Table) Put(name, value []byte) (added bool) {
	if t.large == nil {
		if added, fits := t.small.put(name, value); fits {
			return added
		}
		t.grow()
	}
	return t.large.put(name, value)
}

func (t *Table) grow() {
	large := newIndexed()
	for entry := range t.All {
		large.put(entry.Name, entry.Value)
	}
	t.small, t.large = packed{}, large
}

// Remove removes an entry, and reports whether it was there.
func (t *Table) Remove(name []byte) bool {
	if t.large != nil {
		return t.large.remove(name)
	}
	return t.small.remove(name)
}

// At returns entry i, from 0 to Len-1, in the order of All.
func (t *Table) At(i int) Entry {
	if t.large != nil {
		return t.large.entry(uint32(i))
	}
	entry, next := t.small.decode(0)
	for range i {
		entry, next = t.small.decode(next)
	}
	return entry
}

// All yields every entry.
func (t *Table) All(yield func(Entry) bool) {
	for i, offset := 0, 0; i < t.Len(); i++ {
		var entry Entry
		if t.large != nil {
			entry = t.large.entry(uint32(i))
		} else {
			entry, offset = t.small.decode(offset)
		}
		if !yield(entry) {
			return
		}
	}
}

// Scan visits about count entries of a scan that starts and ends with cursor
// 0, and meets each entry that is there throughout. A small table comes whole,
// as in Redis.
func (t *Table) Scan(cursor uint64, count int, visit func(Entry)) (next uint64) {
	if t.large == nil {
		for entry := range t.All {
			visit(entry)
		}
		return 0
	}
	return t.large.names.Scan(cursor, count, func(id dict.ID) { visit(t.large.entry(id)) })
}

// Memory returns the bytes that the Table takes.
func (t *Table) Memory() int {
	n := int(unsafe.Sizeof(*t)) + cap(t.small.data)
	if t.large != nil {
		n += t.large.memory()
	}
	return n
}

// Epochs returns the epochs of the Table's pages, or nil if it has none.
func (t *Table) Epochs() *paged.Epochs {
	if t.large == nil {
		return nil
	}
	return t.large.epochs
}

func (t *Table) clone() Table {
	if t.large == nil {
		return t.fork()
	}
	return Table{large: t.large.clone()}
}

func (t *Table) fork() Table {
	fork := *t
	fork.small.data = bytes.Clone(t.small.data)
	if t.large != nil {
		large := *t.large
		fork.large = &large
	}
	return fork
}
