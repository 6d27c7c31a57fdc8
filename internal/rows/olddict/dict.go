// This copy serves only package table and its users, until they move to rows/dict.

// Package dict stores rows by name, with no pointer for the collector to
// follow: each row is a name and a fixed number of words, in pages.
//
// Rows are numbered from 0 with no gaps. Removing one moves the last into its
// place, so memory follows the number of rows, and a random row is a random
// number.
//
// A Dict freezes as package paged describes.
package dict

import (
	"bytes"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// An ID is the number of a row. It holds until a row is removed.
type ID = uint32

// head is how a row starts. With one word after it, two rows fill a cache line.
type head struct {
	tag  uint32
	name [inlineName]byte // or a nameRef
	size uint8            // of an inline name, or longName
}

const (
	inlineName = 19
	longName   = 0xff
	headWords  = int(unsafe.Sizeof(head{}) / 8)
)

// A Dict is a set of rows, each with a distinct name.
type Dict struct {
	rows  paged.Array[int64]
	names nameStore
	index hashIndex
}

// New returns an empty Dict whose rows hold the given number of words.
func New(epochs *paged.Epochs, words int) Dict {
	return Dict{rows: paged.New[int64](epochs, headWords+words), names: newNameStore(epochs), index: hashIndex{epochs: epochs}}
}

// Len returns the number of rows.
func (d *Dict) Len() int { return d.rows.Len() }

func (d *Dict) head(id ID) *head     { return (*head)(unsafe.Pointer(d.rows.At(id))) }
func (d *Dict) editHead(id ID) *head { return (*head)(unsafe.Pointer(d.rows.Edit(id))) }

// Name returns a row's name, which is valid until the next change.
func (d *Dict) Name(id ID) []byte { return d.nameIn(d.head(id)) }

func (d *Dict) nameIn(h *head) []byte {
	if h.size == longName {
		return d.names.get(*h.ref())
	}
	return h.name[:h.size:h.size]
}

// Words returns a row's words, for reading.
func (d *Dict) Words(id ID) []int64 { return d.rows.Item(id)[headWords:] }

// Row returns both a row's Name and its Words.
func (d *Dict) Row(id ID) (name []byte, words []int64) {
	row := d.rows.Item(id)
	return d.nameIn((*head)(unsafe.Pointer(&row[0]))), row[headWords:]
}

// EditWords returns a row's words, for writing.
func (d *Dict) EditWords(id ID) []int64 { return d.rows.EditItem(id)[headWords:] }

// Tag returns the 32 bits that each row has for its owner beside its words.
func (d *Dict) Tag(id ID) uint32 { return d.head(id).tag }

// SetTag sets a row's tag.
func (d *Dict) SetTag(id ID, tag uint32) { d.editHead(id).tag = tag }

// Find returns the row with the given name.
func (d *Dict) Find(name []byte) (ID, bool) {
	if d.index.slots == 0 {
		return 0, false
	}
	hash := HashOf(name)
	seg := d.index.segment(hash)
	id, i, ok := seg.next(hash, int(hash))
	for ok && !bytes.Equal(d.Name(id), name) {
		id, i, ok = seg.next(hash, i)
	}
	return id, ok
}

// Add adds a row of zeros under a name that no row has, and copies the name.
func (d *Dict) Add(name []byte) ID {
	id := d.push(name)
	d.index.insert(entry{HashOf(name), id})
	return id
}

func (d *Dict) push(name []byte) ID {
	id := d.rows.Push()
	h := d.editHead(id)
	if len(name) <= inlineName {
		h.size = uint8(copy(h.name[:], name))
	} else {
		h.size, *h.ref() = longName, d.names.add(name)
	}
	return id
}

// Ensure returns the row with the given name, which it adds if there is none.
func (d *Dict) Ensure(name []byte) (id ID, added bool) {
	if id, ok := d.Find(name); ok {
		return id, false
	}
	return d.Add(name), true
}

// Remove removes a row, and reports whether the last row has taken its ID.
func (d *Dict) Remove(id ID) (moved bool) {
	gone, last := *d.head(id), ID(d.Len()-1)
	d.index.remove(entry{HashOf(d.Name(id)), id})
	if id != last {
		d.index.renumber(entry{HashOf(d.Name(last)), last}, id)
	}
	d.rows.Remove(id)
	if gone.size == longName {
		d.releaseName(*gone.ref())
	}
	return id != last
}

// Clone returns a Dict that belongs to epochs, with the same rows under the same IDs.
func (d *Dict) Clone(epochs *paged.Epochs) Dict {
	return Dict{d.rows.Clone(epochs), d.names.clone(epochs), d.index.clone(epochs)}
}

// Memory returns the bytes that the Dict takes, less its own struct.
func (d *Dict) Memory() int { return d.rows.Memory() + d.names.memory() + d.index.memory() }
