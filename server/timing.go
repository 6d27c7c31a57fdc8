package server

import "time"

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
