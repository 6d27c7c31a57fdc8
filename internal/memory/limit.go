package memory

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// The collections of a budget take at most one part in collectShare of the time,
	// after the first collectBurst.
	collectShare = 10
	collectBurst = 500 * time.Millisecond
	// recheckAfter is how long a verdict of "passed" stands without Freed, since
	// memory is also freed by expiry.
	recheckAfter = time.Second
)

// A Limit tells whether the live heap is larger than a given size. It is safe
// for concurrent use.
type Limit struct {
	size     int64
	exempt   func() int64
	freed    atomic.Bool
	reserved atomic.Int64
	granted  atomic.Int64 // by Reserve, and perhaps not seen by the last collection

	mu        sync.Mutex
	counted   int64     // the bytes that counted after the last collection, or fewer if seen since
	collected time.Time // when that collection was
	// Filling up to the limit uses up budget, so the deletion that follows needs
	// one of its own: writes would otherwise be refused though there is room.
	budget, afterFreeing budget
}

// NewLimit returns a limit of size bytes.
func NewLimit(size int64) *Limit { return &Limit{size: size, exempt: func() int64 { return 0 }} }

// Exempt leaves as many bytes of the heap out of the count as bytes returns.
// Call it before the Limit is used.
func (l *Limit) Exempt(bytes func() int64) { l.exempt = bytes }

// Freed notes that some memory may have become garbage.
func (l *Limit) Freed() { l.freed.Store(true) }

// Reserve reports whether n more bytes fit beside those that are reserved already,
// and reserves them if so. A reservation counts only against other reservations,
// since its bytes appear in the heap while it lasts.
func (l *Limit) Reserve(n int64) bool {
	if l.fits(l.reserved.Add(n), l.granted.Load()) {
		l.granted.Add(n)
		return true
	}
	l.Release(n)
	return false
}

// Release ends a reservation.
func (l *Limit) Release(n int64) { l.reserved.Add(-n) }

// Room returns how many more bytes fit beside those that are reserved. It may fall
// short by the garbage in the heap, but not while that would leave little.
func (l *Limit) Room() int64 {
	reserved, plenty := l.reserved.Load(), l.size/4
	if room := l.size - (Used() - l.exempt()) - reserved; room >= plenty {
		return room
	}
	switch {
	case l.Fits(reserved + plenty):
		return plenty
	case l.Passed():
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(l.size-l.counted-reserved, 0)
}

// Passed reports whether the live heap is over the limit.
func (l *Limit) Passed() bool { return !l.Fits(0) }

// Fits reports whether the live heap would be within the limit with n more
// bytes. Where the answer depends on how much of the heap is garbage, it waits
// for a collection.
func (l *Limit) Fits(n int64) bool { return l.fits(n, 0) }

// fits is Fits for a heap that may have grown by uncounted bytes since the last
// collection. They count if there is no time for another.
func (l *Limit) fits(n, uncounted int64) bool {
	withGarbage := Used() - l.exempt()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counted = min(l.counted, withGarbage)
	if withGarbage+n <= l.size {
		return true
	}
	now, fitted, freed := time.Now(), l.counted+n <= l.size, l.freed.Load()
	switch {
	case (fitted || freed || now.Sub(l.collected) > recheckAfter) && l.budget.allows(now):
		l.collect(&l.budget)
	case !fitted && freed && l.afterFreeing.allows(now):
		l.collect(&l.afterFreeing)
	default:
		n += uncounted
	}
	return l.counted+n <= l.size
}

// collect counts the live heap, and takes the time for that from b.
func (l *Limit) collect(b *budget) {
	start := time.Now()
	l.freed.Store(false)
	l.granted.Store(l.reserved.Load()) // These may reach the heap only after the count.
	// What a reader lets go of during the collection may outlive it.
	exempt := l.exempt()
	runtime.GC()
	l.counted, l.collected = Used()-max(exempt, l.exempt()), time.Now()
	b.spend(start, l.collected)
}

// A budget keeps collections within their share of the time.
type budget struct {
	paidOff time.Time // when the collections so far are within that share
}

func (b *budget) allows(now time.Time) bool { return b.paidOff.Sub(now) < collectShare*collectBurst }

func (b *budget) spend(start, end time.Time) {
	if b.paidOff.Before(start) {
		b.paidOff = start
	}
	b.paidOff = b.paidOff.Add(collectShare * end.Sub(start))
}
