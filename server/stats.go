package server

import (
	"sync/atomic"
	"time"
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

// Stats are a server's counters at one moment. Totals count from its start.
type Stats struct {
	Clients         int               // connected now
	BlockedClients  int               // of those, waiting in a blocking command
	AcceptedClients uint64            // in total
	RejectedClients uint64            // in total, for MaxClients
	Commands        map[string]uint64 // calls by name, such as "zadd" or "client|list"
	Errors          uint64            // error replies
	Latency         Histogram
}

// A Histogram counts commands by the time that they took, waits for the lock
// and the disk included. The commands of a batch are answered together, so each
// counts with the time of the whole batch.
type Histogram struct {
	Count   uint64
	Seconds float64                  // the sum of the times
	AtMost  map[time.Duration]uint64 // how many took no longer than each bound
}

// Stats returns the server's counters.
func (s *Server) Stats() Stats {
	stats := Stats{
		BlockedClients:  s.waiters.count(),
		RejectedClients: s.counters.rejected.Load(),
		Commands:        map[string]uint64{},
		Errors:          s.counters.errors.Load(),
		Latency: Histogram{
			Seconds: float64(s.counters.latencyTotal.Load()) / 1e6,
			AtMost:  map[time.Duration]uint64{},
		},
	}
	for _, cmd := range s.commands.all {
		if n := s.counters.calls[cmd.id].Load(); n > 0 {
			stats.Commands[cmd.fullName] = n
		}
	}
	for i := range s.counters.latency {
		stats.Latency.Count += s.counters.latency[i].Load()
		if i < len(latencyBounds) {
			stats.Latency.AtMost[latencyBounds[i]] = stats.Latency.Count
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stats.Clients, stats.AcceptedClients = len(s.conns), uint64(s.lastID)
	return stats
}

// timing holds readings of the server's uptime. The clock is read when input
// arrives and at the end of each batch, and besides only after a command that
// may be slow, so that the slow log can name it.
type timing struct {
	start      time.Duration // of the batch
	lap        time.Duration // the latest reading
	everything bool          // the slow log's threshold is so low that any command may pass it
}

func (c *conn) startClock() {
	now := c.server.uptime()
	threshold := c.server.settings[slowlogThreshold].Load()
	c.timing = timing{start: now, lap: now, everything: 0 <= threshold && threshold < 1000}
	c.lastActive.Store(int64(now))
}

// lap reads the clock, and charges a command with the time since the last reading.
func (c *conn) lap(cmd *command, args [][]byte) {
	now := c.server.uptime()
	took := now - c.timing.lap
	c.timing.lap = now
	threshold := c.server.settings[slowlogThreshold].Load()
	if threshold >= 0 && took.Microseconds() >= threshold {
		c.logSlow(cmd, args, took)
	}
}

// recordLatency counts n commands that ended at the latest reading of the clock.
func (c *conn) recordLatency(n int) {
	took := c.timing.lap - c.timing.start
	c.timing.start = c.timing.lap
	bucket := 0
	for bucket < len(latencyBounds) && took > latencyBounds[bucket] {
		bucket++
	}
	c.server.counters.latency[bucket].Add(uint64(n))
	c.server.counters.latencyTotal.Add((took*time.Duration(n) + time.Microsecond/2).Microseconds())
}
