// Package paged provides arrays that grow and shrink a page at a time, and
// that a snapshot freezes in constant time.
//
// To freeze data, call Epochs.Freeze and copy the Array by value. From then on
// the original copies a page, and its directory of pages, before it first
// changes it, so the copy may be read without a lock until Epochs.Thaw. The
// same holds for any structure that is made of Arrays and plain values.
package paged

import (
	"math/bits"
	"slices"
	"unsafe"
)

// An Epoch is the time between two snapshots.
type Epoch int64

// Epochs tells which memory a snapshot may still be reading. All the arrays
// of a database share one, under the database's lock.
type Epochs struct {
	now     Epoch
	frozen  Epoch // what was made before this is shared; 0 if nothing is
	readers int
}

// Now returns the epoch with which to stamp what is made now.
func (e *Epochs) Now() Epoch { return e.now }

// Shared reports whether what was made in an epoch must be copied to change.
func (e *Epochs) Shared(born Epoch) bool { return born < e.frozen }

// Freeze begins a snapshot of all that exists.
func (e *Epochs) Freeze() {
	e.now++
	e.frozen = e.now
	e.readers++
}

// Thaw ends a snapshot. After the last one, nothing is copied any more.
func (e *Epochs) Thaw() {
	e.readers--
	if e.readers == 0 {
		e.frozen = 0
	}
}

// pageBytes bounds what one write can be made to copy or allocate.
const pageBytes = 32 << 10

type page[T any] struct {
	cells []T
	born  Epoch
}

// An Array is a list of items, each a fixed number of cells of type T. While
// it has one page, that page is only as large as it needs to be.
//
// A pointer or slice into an Array is stale after the next change to it.
type Array[T any] struct {
	pages  []page[T]
	epochs *Epochs
	born   Epoch // of the directory, pages
	n      uint32
	width  uint32 // cells in an item
	mask   uint32 // items in a page, less one
	shift  uint32
}

// New returns an empty Array whose items are width cells each.
func New[T any](epochs *Epochs, width int) Array[T] {
	var cell T
	fit := max(1, pageBytes/max(1, width*int(unsafe.Sizeof(cell))))
	shift := uint32(bits.Len(uint(fit)) - 1)
	return Array[T]{epochs: epochs, born: epochs.now, width: uint32(width), mask: 1<<shift - 1, shift: shift}
}

// Len returns the number of items.
func (a *Array[T]) Len() int { return int(a.n) }

// At returns the first cell of item i, for reading.
func (a *Array[T]) At(i uint32) *T {
	return &a.pages[i>>(a.shift&31)].cells[(i&a.mask)*a.width]
}

// Item returns the cells of item i, for reading.
func (a *Array[T]) Item(i uint32) []T {
	return a.pages[i>>(a.shift&31)].cells[(i&a.mask)*a.width:][:a.width]
}

// Edit returns the first cell of item i, for writing.
func (a *Array[T]) Edit(i uint32) *T {
	if a.epochs.frozen != 0 {
		a.own(i)
	}
	return a.At(i)
}

// EditItem returns the cells of item i, for writing.
func (a *Array[T]) EditItem(i uint32) []T {
	if a.epochs.frozen != 0 {
		a.own(i)
	}
	return a.Item(i)
}

func (a *Array[T]) own(i uint32) {
	if p := a.pages[i>>a.shift]; a.epochs.Shared(p.born) {
		a.ownDirectory()
		a.pages[i>>a.shift] = page[T]{slices.Clone(p.cells), a.epochs.now}
	}
}

func (a *Array[T]) ownDirectory() {
	if a.epochs.Shared(a.born) {
		a.pages, a.born = slices.Clone(a.pages), a.epochs.now
	}
}

// capacity returns how many items fit in the pages at hand.
func (a *Array[T]) capacity() uint32 {
	if len(a.pages) == 1 {
		return uint32(len(a.pages[0].cells)) / a.width
	}
	return uint32(len(a.pages)) << a.shift
}

func (a *Array[T]) newPage(items uint32) page[T] {
	return page[T]{make([]T, items*a.width), a.epochs.now}
}

func (a *Array[T]) resizeOnlyPage(items uint32) {
	p := a.newPage(items)
	if len(a.pages) > 0 {
		copy(p.cells, a.pages[0].cells)
	}
	a.pages, a.born = []page[T]{p}, a.epochs.now
}

// Push appends an item of zeros and returns its index.
func (a *Array[T]) Push() uint32 {
	if a.n == a.capacity() {
		if a.n <= a.mask {
			a.resizeOnlyPage(max(1, 2*a.n))
		} else {
			a.ownDirectory()
			a.pages = append(a.pages, a.newPage(a.mask+1))
		}
	}
	a.n++
	return a.n - 1
}

// Remove overwrites item i with the last one and shortens the Array, so that
// it never has holes and its memory follows its length.
func (a *Array[T]) Remove(i uint32) {
	last := a.n - 1
	if i != last {
		hole := a.EditItem(i)
		copy(hole, a.Item(last))
	}
	clear(a.EditItem(last))
	a.n--

	// The slack keeps a push and a removal in turn from allocating each time.
	switch room := a.capacity(); {
	case len(a.pages) > 1 && room-a.n > a.mask+1+a.mask/2:
		a.ownDirectory()
		a.pages[len(a.pages)-1] = page[T]{}
		a.pages = a.pages[:len(a.pages)-1]
	case len(a.pages) == 1 && a.n < room/4:
		a.resizeOnlyPage(room / 2)
	}
}

// Clone returns a copy that shares no page with a.
func (a *Array[T]) Clone() Array[T] {
	c := *a
	c.pages, c.born = make([]page[T], len(a.pages)), a.epochs.now
	for i, p := range a.pages {
		c.pages[i] = page[T]{slices.Clone(p.cells), c.born}
	}
	return c
}

// Memory returns the bytes that the pages and their directory take.
func (a *Array[T]) Memory() int {
	var cell T
	return int(a.capacity())*int(a.width)*int(unsafe.Sizeof(cell)) + cap(a.pages)*int(unsafe.Sizeof(page[T]{}))
}
