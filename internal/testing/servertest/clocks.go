package servertest

import (
	"sync/atomic"
	"time"
)

// Clocks are a machine's system clock and its monotonic one, which stand still
// until a test moves them. The zero value shows 2026-03-01T00:00:00Z.
type Clocks struct{ elapsed, wrong atomic.Int64 }

// System reads the system clock.
func (c *Clocks) System() time.Time {
	return time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC).Add(c.Monotonic() + time.Duration(c.wrong.Load()))
}

// Monotonic reads the monotonic clock.
func (c *Clocks) Monotonic() time.Duration { return time.Duration(c.elapsed.Load()) }

// Pass moves both clocks.
func (c *Clocks) Pass(d time.Duration) { c.elapsed.Add(int64(d)) }

// Leap moves the system clock alone.
func (c *Clocks) Leap(d time.Duration) { c.wrong.Add(int64(d)) }
