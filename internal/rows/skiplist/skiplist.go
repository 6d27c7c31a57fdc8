// Package skiplist is the ranked index: a blocked skip list with counts.
//
// A skip list with one row in each node spends its time on cache misses. Here
// every level is cut into blocks. The bottom level is the leaves, which
// hold the rows. Each level above holds one link for each block below it, with
// that block's first entry and its number of rows. A block is promoted when it
// splits, not by the toss of a coin, so the list has the shape and the worst
// case of a counted B+ tree: every operation is O(log n).
//
//	level 1   [ a:3            | k:2       | q:3          ]
//	leaves    [ a  c  f ]      [ k  m ]    [ q  t  x ]
//
// An entry is a row's ID and a 64-bit key, which abbreviates the row's place
// in the order: a smaller key means an earlier row, and only equal keys make
// the list ask its owner. The owner also keeps each row's Place, so deleting a
// row or finding its position starts at its leaf, with no search. An entry
// keeps its slot in a leaf while others come and go. Only a line of slot
// numbers is kept sorted, and that line is all of the leaf that a rank reads.
//
// Blocks live in paged arrays and name each other by number, so a List holds
// no pointers, gives memory back as it shrinks, and freezes as package paged
// describes. BenchmarkEmbedded and BenchmarkServed justify the layout.
package skiplist

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A Row is the owner's number for a row. It is less than 1<<31.
type Row = uint32

// A Place is where in a List a row's entry is: a leaf and a slot in it.
type Place uint32

// Nowhere is the Place of no entry.
const Nowhere Place = math.MaxUint32

const slotBits = 6

func place(leaf uint32, slot uint8) Place { return Place(leaf<<slotBits | uint32(slot)) }
func (p Place) leaf() uint32              { return uint32(p >> slotBits) }
func (p Place) slot() uint8               { return uint8(p & (1<<slotBits - 1)) }

// An Owner holds the rows that a List orders.
type Owner interface {
	// Before orders two rows whose keys are equal, and after DropKeys any two.
	Before(a, b Row) bool
	// Touch prefetches rows that Before may be about to be asked about.
	Touch(rows Candidates)
	// Key returns the key of a row. Only Check and a List without keys ask.
	Key(row Row) uint64
	// Placed says where a row's entry is from now on.
	Placed(row Row, at Place)
}

// Candidates are the rows that the next three steps of a binary search may meet.
// A row can be among them more than once.
type Candidates [7]Row

const (
	leafSize  = 56 // what a cache line can order beside a leaf's other fields
	blockSize = 64
	none      = math.MaxUint32

	// markBit, in a leaf's row number, marks the entry. Marks are counted like
	// rows, which gives dense ranks if the first row of each tie is marked.
	markBit = 1 << 31
)

// An uplink is where the level above links to a block.
type uplink struct {
	block uint32
	index uint8
}

// A leafHead is one cache line.
type leafHead struct {
	// order[:n] are the slots in use, by the order of their entries; the rest
	// are the free ones.
	order  [leafSize]uint8
	parent uint32
	index  uint8
	n      uint8
	recent uint8 // where in order the last entry was inserted
	ends   uint8 // a flag for each End that the leaf is near
}

func (h *leafHead) up() uplink { return uplink{h.parent, h.index} }

// The rest of a leaf, by slot.
type (
	leafRows [leafSize]Row
	leafKeys [leafSize]uint64
)

func (r *leafRows) at(slot uint8) Row { return r[slot] &^ markBit }

// A block is a run of links on an upper level, as parallel arrays.
type block struct {
	// These come first, because a check for nil loads the first cache line anyway.
	up    uplink
	n     int32
	level int32    // 1 if the children are leaves
	_     [48]byte // starts each array on a cache line

	keys   [blockSize]uint64 // of each child's first entry; all ones past n
	counts tally
	child  [blockSize]uint32
	rows   [blockSize]Row
	marks  tally
}

// A List is an ordered list of rows.
type List struct {
	heads   paged.Array[leafHead]
	rows    paged.Array[leafRows]
	keys    paged.Array[leafKeys] // empty if keyless
	blocks  paged.Array[block]
	root    uint32 // a leaf if height is 0
	height  int32
	n       int
	keyless bool

	id      uint64    // for Stamp
	changes [2]uint64 // near each End
	loaded  uint64    // keeps the compiler from dropping a prefetch
}

// New returns an empty List.
func New(epochs *paged.Epochs) List {
	return List{
		heads:  paged.New[leafHead](epochs, 1),
		rows:   paged.New[leafRows](epochs, 1),
		keys:   paged.New[leafKeys](epochs, 1),
		blocks: paged.New[block](epochs, 1),
		root:   none,
		id:     lastList.Add(1),
	}
}

// Len returns the number of rows.
func (l *List) Len() int { return l.n }

// DropKeys frees the keys in the leaves for good, which are three fifths of the
// List. A search then asks the owner about each row that it meets in a leaf, so
// it suits a List that is seldom written.
func (l *List) DropKeys() {
	l.keys.Clear()
	l.keyless = true
}

// leafKeys returns the keys of a leaf, or nil if the List has none.
func (l *List) leafKeys(leaf uint32) *leafKeys {
	if l.keyless {
		return nil
	}
	return l.keys.At(leaf)
}

func (l *List) editKeys(leaf uint32) *leafKeys {
	if l.keyless {
		return nil
	}
	return l.keys.Edit(leaf)
}

// first returns the first entry of a leaf.
func (l *List) first(o Owner, leaf uint32) (key uint64, row Row) {
	slot := l.heads.At(leaf).order[0]
	row = l.rows.At(leaf).at(slot)
	if l.keyless {
		return o.Key(row), row
	}
	return l.keys.At(leaf)[slot], row
}

// Clone returns a List that belongs to epochs, with the same entries at the same places.
func (l *List) Clone(epochs *paged.Epochs) List {
	c := *l
	c.heads, c.rows, c.keys, c.blocks = l.heads.Clone(epochs), l.rows.Clone(epochs), l.keys.Clone(epochs), l.blocks.Clone(epochs)
	c.id = lastList.Add(1)
	return c
}

// Memory returns the bytes that the List takes, less its own struct.
func (l *List) Memory() int {
	return l.heads.Memory() + l.rows.Memory() + l.keys.Memory() + l.blocks.Memory()
}
