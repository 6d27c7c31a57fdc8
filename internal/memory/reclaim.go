package memory

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// Reclaim's collections take at most one part in reclaimShare of the time.
	reclaimShare = 100
	// reclaimEvery is how often memory is given back whatever the process does.
	reclaimEvery = 30 * time.Second
)

// Reclaim gives free memory back to the system until ctx ends: a second or two
// after work stops, and otherwise twice a minute. work counts what the process
// has done.
func Reclaim(ctx context.Context, work func() uint64) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var plan schedule
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			if plan.due(now, work()) {
				// Pools keep their contents through one collection. Only this one is
				// timed, as the release costs by what is freed and not by what is left.
				runtime.GC()
				plan.done(now, 2*time.Since(now))
				debug.FreeOSMemory()
			}
		}
	}
}

// A schedule decides when to reclaim.
type schedule struct {
	work      uint64    // the count at the last look
	unsettled bool      // there has been work since the last reclaim
	last      time.Time // of that reclaim
	cost      time.Duration
}

func (s *schedule) due(now time.Time, work uint64) bool {
	busy := work != s.work
	s.work, s.unsettled = work, s.unsettled || busy
	since := now.Sub(s.last)
	return since >= reclaimShare*s.cost && (s.unsettled && !busy || since >= reclaimEvery)
}

func (s *schedule) done(now time.Time, cost time.Duration) {
	s.unsettled, s.last, s.cost = false, now, cost
}
