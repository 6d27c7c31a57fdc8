package server

import (
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/stats"
)

// latencyBounds are the upper bounds of the latency histogram's buckets.
var latencyBounds = [...]time.Duration{
	10 * time.Microsecond, 30 * time.Microsecond, 100 * time.Microsecond, 300 * time.Microsecond,
	time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond, 30 * time.Millisecond,
	100 * time.Millisecond, 300 * time.Millisecond, time.Second, 3 * time.Second,
}

type counters struct {
	calls    []atomic.Uint64 // by command
	errors   atomic.Uint64
	rejected atomic.Uint64 // clients past the limit

	latency      [len(latencyBounds) + 1]atomic.Uint64
	latencyTotal atomic.Int64 // microseconds
}

// statsSource names the field that a Server embeds, so that it is not exported.
type statsSource = stats.Source

func (s *Server) readCounters() stats.Counters {
	now := stats.Counters{
		BlockedClients:  s.waiters.count(),
		RejectedClients: s.counters.rejected.Load(),
		Commands:        map[string]uint64{},
		Errors:          s.counters.errors.Load(),
		Latency: stats.Histogram{
			Seconds: float64(s.counters.latencyTotal.Load()) / 1e6,
			AtMost:  map[time.Duration]uint64{},
		},
	}
	for _, cmd := range s.commands.All() {
		if n := s.counters.calls[cmd.ID].Load(); n > 0 {
			now.Commands[cmd.FullName] = n
		}
	}
	for i := range s.counters.latency {
		now.Latency.Count += s.counters.latency[i].Load()
		if i < len(latencyBounds) {
			now.Latency.AtMost[latencyBounds[i]] = now.Latency.Count
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now.Clients, now.AcceptedClients = len(s.conns), uint64(s.lastID)
	return now
}
