package memory

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A Limit's collections take at most one part in collectShare of the time,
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
	size  int64
	freed atomic.Bool

	mu        sync.Mutex
	passed    bool      // the verdict of the last collection
	collected time.Time // when that was
	paidOff   time.Time // when the collections so far are within their share
}

// NewLimit returns a limit of size bytes.
func NewLimit(size int64) *Limit { return &Limit{size: size} }

// Freed notes that some memory may have become garbage.
func (l *Limit) Freed() { l.freed.Store(true) }

// Passed reports whether the live heap is over the limit. Where the answer
// depends on how much of the heap is garbage, it waits for a collection.
func (l *Limit) Passed() bool {
	over := Used() > l.size
	l.mu.Lock()
	defer l.mu.Unlock()
	if !over {
		l.passed = false
		return false
	}
	now := time.Now()
	stale := !l.passed || l.freed.Load() || now.Sub(l.collected) > recheckAfter
	if stale && l.paidOff.Sub(now) < collectShare*collectBurst {
		l.freed.Store(false)
		runtime.GC()
		l.passed, l.collected = Used() > l.size, time.Now()
		if l.paidOff.Before(now) {
			l.paidOff = now
		}
		l.paidOff = l.paidOff.Add(collectShare * l.collected.Sub(now))
	}
	return l.passed
}
