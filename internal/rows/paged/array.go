package paged

import (
	"math/bits"
	"unsafe"
)

// pageBytes bounds what one write can be made to copy or allocate.
const pageBytes = 32 << 10

// An Array is a list of items, each a fixed number of cells of type T. While
// it has one page, that page is only as large as it needs to be.
//
// A pointer or slice into an Array is stale after the next change to it.
type Array[T any] struct {
	pages  Slice[Slice[T]]
	epochs *Epochs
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
	return Array[T]{epochs: epochs, width: uint32(width), mask: 1<<shift - 1, shift: shift}
}

// Len returns the number of items.
func (a *Array[T]) Len() int { return int(a.n) }

// At returns the first cell of item i, for reading.
func (a *Array[T]) At(i uint32) *T {
	return &a.pages.Items[i>>(a.shift&31)].Items[(i&a.mask)*a.width]
}

// Item returns the cells of item i, for reading.
func (a *Array[T]) Item(i uint32) []T {
	return a.pages.Items[i>>(a.shift&31)].Items[(i&a.mask)*a.width:][:a.width]
}

// Edit returns the first cell of item i, for writing.
func (a *Array[T]) Edit(i uint32) *T {
	if a.epochs.newest != nil {
		a.own(i)
	}
	return a.At(i)
}

// EditItem returns the cells of item i, for writing.
func (a *Array[T]) EditItem(i uint32) []T {
	if a.epochs.newest != nil {
		a.own(i)
	}
	return a.Item(i)
}

func (a *Array[T]) own(i uint32) {
	if page := i >> a.shift; a.epochs.Shared(a.pages.Items[page].born) {
		a.pages.Edit(a.epochs)[page].Edit(a.epochs)
	}
}

// capacity returns how many items fit in the pages at hand.
func (a *Array[T]) capacity() uint32 {
	if len(a.pages.Items) == 1 {
		return uint32(len(a.pages.Items[0].Items)) / a.width
	}
	return uint32(len(a.pages.Items)) << a.shift
}

func (a *Array[T]) addPage(items uint32) {
	a.pages.Append(a.epochs, Slice[T]{Make[T](int(items * a.width)), a.epochs.now})
}

func (a *Array[T]) resizeOnlyPage(items uint32) {
	page, cells := &a.pages.Edit(a.epochs)[0], Make[T](int(items*a.width))
	copy(cells, page.Items)
	page.Replace(a.epochs, cells)
}

// Push appends an item of zeros and returns its index.
func (a *Array[T]) Push() uint32 {
	switch {
	case a.n < a.capacity():
	case a.n == 0:
		a.addPage(1)
	case a.n <= a.mask:
		a.resizeOnlyPage(2 * a.n)
	default:
		a.addPage(a.mask + 1)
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
	switch pages, room := len(a.pages.Items), a.capacity(); {
	case pages > 1 && room-a.n > a.mask+1+a.mask/2:
		a.pages.Items[pages-1].Drop(a.epochs)
		a.pages.Truncate(a.epochs, pages-1)
	case pages == 1 && a.n < room/4:
		a.resizeOnlyPage(room / 2)
	}
}

// Clear removes every item.
func (a *Array[T]) Clear() {
	if a.epochs.newest != nil {
		for i := range a.pages.Items {
			a.pages.Items[i].Drop(a.epochs)
		}
	}
	a.pages.Replace(a.epochs, nil)
	a.n = 0
}

// Clone returns a copy that belongs to epochs, and shares no page with a.
func (a *Array[T]) Clone(epochs *Epochs) Array[T] {
	c := *a
	c.epochs, c.pages = epochs, a.pages.Clone(epochs)
	for i := range c.pages.Items {
		c.pages.Items[i] = c.pages.Items[i].Clone(epochs)
	}
	return c
}

// Memory returns the bytes that the pages and their directory take.
func (a *Array[T]) Memory() int {
	if len(a.pages.Items) == 0 {
		return 0
	}
	return len(a.pages.Items)*a.pages.Items[0].Memory() + a.pages.Memory()
}
