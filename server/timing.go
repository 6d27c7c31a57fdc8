package server

import (
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

// A stopwatch times a client's commands, by the server's uptime. It reads the
// clock when input arrives and at the end of each batch, and besides only after
// a command that may be slow, so that the slow log can name that command.
type stopwatch struct {
	server     *Server
	client     *client
	batchStart time.Duration
	latest     time.Duration
	shared     time.Duration // taken by quick commands of the batch, which were timed together
	everything bool          // the slow log's threshold is so low that any command may pass it
}

func (w *stopwatch) start(s *Server, c *client) {
	now := s.uptime()
	threshold := s.settings[slowlogThreshold].Load()
	*w = stopwatch{server: s, client: c, batchStart: now, latest: now, everything: 0 <= threshold && threshold < 1000}
	c.lastActive.Store(int64(now))
}

// lap reads the clock, and charges a command with the time since the last reading.
func (w *stopwatch) lap(cmd *command.Command, args [][]byte) {
	now := w.server.uptime()
	took := now - w.latest
	w.latest = now
	if cmd.Is(command.Fast) && cmd.Local == nil {
		w.shared += took
	} else {
		w.server.counters.commands[cmd.ID].time.Add(int64(took))
	}
	threshold := w.server.settings[slowlogThreshold].Load()
	if threshold >= 0 && took.Microseconds() >= threshold {
		w.server.logSlow(w.client, cmd, args, took)
	}
}

// share divides the time of a batch's quick commands evenly among its n commands.
func (w *stopwatch) share(n int) (each time.Duration) {
	each, w.shared = w.shared/time.Duration(max(n, 1)), 0
	return each
}

// recordLatency counts n commands that ended at the latest reading of the clock.
func (w *stopwatch) recordLatency(n int) {
	took := w.latest - w.batchStart
	w.batchStart = w.latest
	bucket := 0
	for bucket < len(latencyBounds) && took > latencyBounds[bucket] {
		bucket++
	}
	w.server.counters.latency[bucket].Add(uint64(n))
	w.server.counters.latencyTotal.Add((took*time.Duration(n) + time.Microsecond/2).Microseconds())
}
