// Package paged provides memory that grows and shrinks a page at a time, and
// that a reader can freeze in constant time.
//
// A structure is made of Arrays, Slices, Boxes and plain values, and has one
// Epochs. To freeze it, copy it by value and call Epochs.Freeze. From then on
// the original copies each page before it first changes it, so the frozen copy
// can be read without a lock until its Reader is released.
package paged

import "sync/atomic"

// An Epoch is the time between two calls of Epochs.Freeze.
type Epoch int64

// Epochs tells which pages of one structure a Reader may still be reading. Its
// methods are for the structure's one writer, except where they say otherwise.
// The zero value is ready for use.
type Epochs struct {
	now    Epoch
	newest *hold
}

// A hold is one Reader's claim on all the pages that were made before an epoch.
// The holds on a structure form a list, which the ledger's lock guards.
type hold struct {
	epoch    Epoch
	older    *hold
	released atomic.Bool

	reader  *Reader
	frozen  Sized
	dropped int // the bytes of frozen that the writer has given up
}

// Sized is a frozen structure, which can tell how many bytes it takes.
type Sized interface{ Memory() int }

// Now returns the epoch with which to stamp what is made now.
func (e *Epochs) Now() Epoch { return e.now }

// Frozen is false if nothing is Shared, and saves looking for an epoch to ask about.
func (e *Epochs) Frozen() bool { return e.newest != nil }

// Shared reports whether what was made in an epoch must be copied to change.
func (e *Epochs) Shared(born Epoch) bool { return e.newest != nil && e.held(born) }

func (e *Epochs) held(born Epoch) bool {
	if e.newest.released.Load() {
		ledger.Lock()
		e.forgetReleased()
		ledger.Unlock()
	}
	return e.newest != nil && born < e.newest.epoch
}

func (e *Epochs) forgetReleased() {
	for link := &e.newest; *link != nil; {
		if h := *link; h.released.Load() {
			*link = h.older
		} else {
			link = &h.older
		}
	}
}

// Freeze keeps all the pages that exist as they are, until r is released. frozen
// is the copy of the structure that r will read, which only DropAll asks for its
// size. Freeze may run beside reads and beside itself, but not beside a write.
func (e *Epochs) Freeze(r *Reader, frozen Sized) {
	ledger.Lock()
	defer ledger.Unlock()
	e.freeze(r, frozen)
}

func (e *Epochs) freeze(r *Reader, frozen Sized) {
	e.forgetReleased()
	e.now++
	e.newest = &hold{epoch: e.now, older: e.newest, reader: r, frozen: frozen}
	r.holds = append(r.holds, e.newest)
	ledger.holds.Add(1)
}

// Inherit is Freeze for each Reader that has frozen an outer structure since
// born, the epoch in which that structure took in this one. It lets the outer
// structure freeze in constant time, however many it contains: each of them
// inherits the readers just before it first changes.
func (e *Epochs) Inherit(outer *Epochs, born Epoch, frozen Sized) {
	ledger.Lock()
	defer ledger.Unlock()
	for h := outer.newest.live(); h != nil && born < h.epoch; h = h.older.live() {
		e.freeze(h.reader, frozen)
	}
}

// Drop notes that the writer has given up some bytes that were made in an
// epoch. They count as pinned while a Reader has them.
func (e *Epochs) Drop(born Epoch, bytes int) {
	if !e.Shared(born) {
		return
	}
	ledger.Lock()
	defer ledger.Unlock()
	for h := e.newest; h != nil && born < h.epoch; h = h.older {
		h.dropped += bytes
	}
	charge(claim{e.newest, born}, bytes)
}

// DropAll is Drop for all that is left of the structure.
func (e *Epochs) DropAll() {
	if e.newest == nil {
		return
	}
	ledger.Lock()
	defer ledger.Unlock()
	// Of the pages that are left, each hold has those of the next older one and
	// those that were made between the two.
	for h := e.newest.live(); h != nil; h = h.older.live() {
		bytes, born := h.left(), Epoch(0)
		h.dropped += bytes
		if older := h.older.live(); older != nil {
			bytes, born = bytes-older.left(), older.epoch
		}
		charge(claim{e.newest, born}, max(bytes, 0))
	}
}

// live returns the first hold from h on that has not been released, or nil.
func (h *hold) live() *hold {
	for h != nil && h.released.Load() {
		h = h.older
	}
	return h
}

func (h *hold) left() int { return h.frozen.Memory() - h.dropped }
