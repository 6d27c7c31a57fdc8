package paged

import (
	"slices"
	"unsafe"
)

// A Slice is a slice that is copied before it changes, if a Reader has it. The
// zero value is empty.
type Slice[T any] struct {
	Items []T // for reading, and for writing after Edit
	born  Epoch
}

// Edit returns the Items, for writing.
func (s *Slice[T]) Edit(e *Epochs) []T {
	if e.newest != nil {
		s.own(e)
	}
	return s.Items
}

func (s *Slice[T]) own(e *Epochs) {
	if e.held(s.born) {
		s.Replace(e, s.Clone(e).Items)
	}
}

// Append adds an item.
func (s *Slice[T]) Append(e *Epochs, item T) { s.Items = append(s.Edit(e), item) }

// Truncate keeps the first n items.
func (s *Slice[T]) Truncate(e *Epochs, n int) {
	clear(s.Edit(e)[n:])
	s.Items = s.Items[:n]
}

// Replace gives up the Items for others, which are new or nil.
func (s *Slice[T]) Replace(e *Epochs, items []T) {
	s.Drop(e)
	s.Items, s.born = items, e.now
}

// Drop must be called when the Slice is given up, so that Pinned can count it.
func (s *Slice[T]) Drop(e *Epochs) { e.Drop(s.born, s.Memory()) }

// Clone returns a copy of the Slice that belongs to e.
func (s *Slice[T]) Clone(e *Epochs) Slice[T] {
	return Slice[T]{append(make([]T, 0, cap(s.Items)), s.Items...), e.now}
}

// Memory returns the bytes that the Items take.
func (s *Slice[T]) Memory() int {
	var item T
	return cap(s.Items) * int(unsafe.Sizeof(item))
}

// Make returns n zero items. Their capacity is all that the allocator sets aside
// for them, so that Memory tells the truth.
func Make[T any](n int) []T { return slices.Grow([]T(nil), n)[:n] }

// A Box is a pointer to a T that is copied before it changes, if a Reader has it.
// It keeps a structure small that seldom needs the T. The zero value is empty.
type Box[T any] struct{ content *boxed[T] }

type boxed[T any] struct {
	value T
	born  Epoch
}

// Get returns the T for reading, or nil if the Box is empty.
func (b Box[T]) Get() *T {
	if b.content == nil {
		return nil
	}
	return &b.content.value
}

// Edit returns the T for writing. An empty Box gets a zero T.
func (b *Box[T]) Edit(e *Epochs) *T {
	switch {
	case b.content == nil:
		b.content = &boxed[T]{born: e.now}
	case e.Shared(b.content.born):
		b.content = &boxed[T]{b.content.value, e.now}
	}
	return &b.content.value
}
