package server

import (
	"bytes"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/stats"
)

// latencyBounds are the upper bounds of the latency histogram's buckets.
var latencyBounds = [...]time.Duration{
	10 * time.Microsecond, 30 * time.Microsecond, 100 * time.Microsecond, 300 * time.Microsecond,
	time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond, 30 * time.Millisecond,
	100 * time.Millisecond, 300 * time.Millisecond, time.Second, 3 * time.Second,
}

type counters struct {
	commands     []commandCounters // by ID
	hits, misses atomic.Int64      // keys that reads have found, and have not
	errors       atomic.Uint64
	rejected     atomic.Uint64 // clients past the limit

	latency      [len(latencyBounds) + 1]atomic.Uint64
	latencyTotal atomic.Int64 // microseconds
}

type commandCounters struct {
	calls    atomic.Uint64
	time     atomic.Int64 // nanoseconds; see stopwatch
	rejected atomic.Int64 // before they ran
	failed   atomic.Int64
}

// lookups counts the keys that the reads of one batch name.
type lookups struct {
	hits, misses int64
	found        []byte // the key that the step before found, if that was a read
}

// count is called under the lock for a read. Most reads of a pipeline name the same
// key as the one before, and then it is not looked up again.
func (l *lookups) count(call *call, space *state.Space) {
	if l.found != nil && call.cmd.HasOneKey() && bytes.Equal(call.args[1], l.found) {
		l.hits++
		return
	}
	var room [4]command.Key
	keys, _ := call.cmd.AppendKeys(room[:0], call.args) // If their number is wrong, none is read.
	for _, named := range keys {
		if key := space.Find(named.Name); key.Exists() {
			l.hits++
			l.found = named.Name
		} else {
			l.misses++
		}
	}
}

// moveTo adds the counts to the server's, and starts anew.
func (l *lookups) moveTo(c *counters) {
	if l.hits > 0 {
		c.hits.Add(l.hits)
	}
	if l.misses > 0 {
		c.misses.Add(l.misses)
	}
	*l = lookups{}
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
		if n := s.counters.commands[cmd.ID].calls.Load(); n > 0 {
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
