package node

import (
	"sync"
	"sync/atomic"
	"time"
)

// freshness measures, on this node's clock alone, how old a follower's data may be.
type freshness struct {
	loaded atomic.Bool // the node has caught up at least once

	mu     sync.Mutex
	asOf   time.Time // the DB has every entry that the leader had applied at this time
	goal   uint64    // the leader had applied this entry at goalAt, and the DB has not; or 0
	goalAt time.Time
	newest uint64 // the last entry that the leader was heard to have applied
}

// noteLeader notes how far the leader was at some time. It reports whether the node
// has just caught up for the first time.
func (f *freshness) noteLeader(leader uint64, at time.Time, applied uint64) (first bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.goal > 0 && applied >= f.goal {
		f.asOf, f.goal = f.goalAt, 0
	}
	f.newest = leader
	if applied >= leader {
		f.asOf, f.goal = at, 0
	} else if f.goal == 0 {
		f.goal, f.goalAt = leader, at
	}
	return !f.asOf.IsZero() && !f.loaded.Swap(true)
}

// markCurrent notes that the DB lacked nothing at some time.
func (f *freshness) markCurrent(at time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.asOf, f.goal = at, 0
	f.loaded.Store(true)
}

func (f *freshness) lag(applied uint64) (age time.Duration, entries uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.asOf.IsZero() {
		age = time.Since(f.asOf)
	}
	return age, max(f.newest, applied) - applied
}
