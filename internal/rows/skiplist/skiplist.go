// Package skiplist is the ranked index: a blocked skip list with counts.
//
// A skip list with one row in each node spends its time on cache misses. Here
// every level is cut into blocks. The bottom level is a chain of leaves, which
// hold the rows. Each level above holds one link for each block below it, with
// that block's first entry and its number of rows. A block is promoted when it
// splits, not by the toss of a coin, so the list has the shape and the worst
// case of a counted B+ tree: every operation is O(log n).
//
//	level 1   [ a:3            | k:2       | q:3          ]
//	leaves    [ a  c  f ]  ⇄   [ k  m ]  ⇄ [ q  t  x ]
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
	// Before orders two rows whose keys are equal.
	Before(a, b Row) bool
	// Placed says where a row's entry is from now on.
	Placed(row Row, at Place)
}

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
}

func (h *leafHead) up() uplink { return uplink{h.parent, h.index} }

type leafBody struct {
	keys       [leafSize]uint64
	rows       [leafSize]Row
	prev, next uint32
}

// A block is a run of links on an upper level, as parallel arrays.
type block struct {
	keys   [blockSize]uint64 // of each child's first entry; all ones past n
	counts [blockSize]uint32
	child  [blockSize]uint32
	rows   [blockSize]Row
	marks  [blockSize]uint32
	up     uplink
	n      int32
	level  int32    // 1 if the children are leaves
	_      [48]byte // starts each array on a cache line
}

// A List is an ordered list of rows.
type List struct {
	heads  paged.Array[leafHead]
	bodies paged.Array[leafBody]
	blocks paged.Array[block]
	root   uint32 // a leaf if height is 0
	height int32
	n      int
	loaded uint64 // keeps the compiler from dropping a prefetch
}

// New returns an empty List.
func New(epochs *paged.Epochs) List {
	return List{
		heads:  paged.New[leafHead](epochs, 1),
		bodies: paged.New[leafBody](epochs, 1),
		blocks: paged.New[block](epochs, 1),
		root:   none,
	}
}

// Len returns the number of rows.
func (l *List) Len() int { return l.n }

// Clone returns a List that belongs to epochs, with the same entries at the same places.
func (l *List) Clone(epochs *paged.Epochs) List {
	c := *l
	c.heads, c.bodies, c.blocks = l.heads.Clone(epochs), l.bodies.Clone(epochs), l.blocks.Clone(epochs)
	return c
}

// Memory returns the bytes that the List takes, less its own struct.
func (l *List) Memory() int { return l.heads.Memory() + l.bodies.Memory() + l.blocks.Memory() }
