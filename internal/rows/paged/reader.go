package paged

import (
	"sync"
	"sync/atomic"
)

// The ledger counts the bytes that only readers keep alive. Like the heap, which
// it is compared with, it is one for the whole process.
var ledger struct {
	sync.Mutex
	pinned atomic.Int64
	holds  atomic.Int64
}

// Pinned returns the bytes that writers have given up and Readers still hold.
// It takes no lock.
func Pinned() int64 { return ledger.pinned.Load() }

// AnyFrozen reports whether any Reader holds anything. It takes no lock.
func AnyFrozen() bool { return ledger.holds.Load() > 0 }

// A Reader holds frozen structures until it is released. It is safe for
// concurrent use, and the zero value holds nothing.
type Reader struct {
	pinned atomic.Int64

	holds []*hold
	// shared is the part of pinned that older holds have too, by who is to count
	// it when this Reader has gone.
	shared map[claim]int
}

// A claim is a list of holds on bytes that were made in one epoch.
type claim struct {
	newest *hold
	born   Epoch
}

// charge counts bytes for the newest Reader that has them, if any has.
func charge(c claim, bytes int) {
	h := c.newest.live()
	if h == nil || c.born >= h.epoch {
		return
	}
	r := h.reader
	r.pinned.Add(int64(bytes))
	ledger.pinned.Add(int64(bytes))
	if h.older != nil && c.born < h.older.epoch {
		if r.shared == nil {
			r.shared = map[claim]int{}
		}
		r.shared[claim{h.older, c.born}] += bytes
	}
}

// Pinned returns r's part of the package's Pinned. A page that several Readers
// hold counts for the newest of them, and for the next when that one has gone.
func (r *Reader) Pinned() int64 { return r.pinned.Load() }

// Release ends the use of all that r has frozen. It needs none of the locks of
// those structures, and r may be used again afterwards.
func (r *Reader) Release() {
	ledger.Lock()
	defer ledger.Unlock()
	for _, h := range r.holds {
		h.reader, h.frozen = nil, nil
		h.released.Store(true)
	}
	for c, bytes := range r.shared {
		charge(c, bytes)
	}
	ledger.holds.Add(-int64(len(r.holds)))
	ledger.pinned.Add(-r.pinned.Swap(0))
	r.holds, r.shared = nil, nil
}
