// Package clock stands between the system clock and the data's time.
//
// The data's time never goes back, and periods end, keys expire and history is
// pruned by it. So one reading that is years ahead would do lasting harm. A
// Guard compares the system clock with the monotonic one, and holds a large
// leap back until it has lasted, or until an operator accepts it.
package clock

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Times and lengths of time are milliseconds in this package, since a leap can
// be longer than a time.Duration holds.
const (
	// smallLeap is adopted at once: a machine has slept for a night or a day.
	smallLeap = 25 * 60 * 60 * 1000
	// adoptAfter is how long a larger leap must last to be adopted.
	adoptAfter = 5 * 60 * 1000
	// jitter is how far the two clocks may drift apart before the Guard takes note.
	jitter = 100
)

// A Guard tells the time with which to stamp writes. It is safe for concurrent use.
//
// It works on offsets: the system clock's reading less the monotonic one's. An
// offset stays the same while both clocks run, and changes when one leaps.
type Guard struct {
	system    func() time.Time
	monotonic func() time.Duration
	maxJump   int64
	logger    *slog.Logger

	// Both are written under mu, and read without it while all is well.
	adopted atomic.Int64 // the offset that the data's time follows
	alert   atomic.Bool  // a leap is held back, or writes are refused

	mu sync.Mutex
	// trusted is the highest offset adopted, or implied by the data's time. A leap
	// is measured from it, so a clock that was behind may return at once.
	trusted int64
	held    *leap
	// stoppedAt is the data's time while writes are refused, and otherwise 0.
	stoppedAt int64
	// started is the time at the start, which no monotonic clock has checked.
	started int64
}

// A leap is an offset that is held back.
type leap struct {
	offset int64
	since  int64 // by the monotonic clock
}

// NewGuard returns a Guard that adopts a leap of more than maxJump only by Accept.
// If monotonic is nil, the process's own monotonic clock is used.
func NewGuard(system func() time.Time, monotonic func() time.Duration, maxJump time.Duration, logger *slog.Logger) *Guard {
	if monotonic == nil {
		start := time.Now()
		monotonic = func() time.Duration { return time.Since(start) }
	}
	g := &Guard{system: system, monotonic: monotonic, maxJump: maxJump.Milliseconds(), logger: logger}
	now, elapsed := g.read()
	g.started = now
	g.trust(now - elapsed)
	return g
}

// read takes the system clock first, so that a pause between the two readings
// cannot look like a leap ahead.
func (g *Guard) read() (system, monotonic int64) {
	return g.system().UnixMilli(), g.monotonic().Milliseconds()
}

// Now returns the time in Unix milliseconds: the system clock's, unless that
// has leapt ahead.
func (g *Guard) Now() int64 {
	system, monotonic := g.read()
	drift := system - monotonic - g.adopted.Load()
	if -jitter <= drift && drift <= jitter && !g.alert.Load() {
		return system
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	now, _ := g.judge()
	return now
}

// judge reads the clocks, decides what to make of a leap, and returns the time
// that follows from it beside the system clock's.
func (g *Guard) judge() (now, system int64) {
	system, monotonic := g.read()
	offset := system - monotonic
	if g.stoppedAt != 0 {
		if system-g.stoppedAt > g.maxJump {
			return g.stoppedAt, system
		}
		g.logger.Info("the system clock has come back, so writes are taken", "clock", format(system))
		g.started = system
		g.trust(offset)
	}
	ahead := offset - g.trusted
	switch {
	case ahead <= min(smallLeap, g.maxJump):
		if g.held != nil {
			g.logger.Info("the system clock no longer leaps ahead", "clock", format(system))
		}
	case g.held == nil || offset-g.held.offset > smallLeap:
		g.hold(offset, monotonic)
		return g.adopted.Load() + monotonic, system
	case ahead > g.maxJump || monotonic-g.held.since < adoptAfter:
		return g.adopted.Load() + monotonic, system
	default:
		g.logger.Warn("adopted a leap of the system clock, which has lasted five minutes", "clock", format(system))
	}
	g.adopt(offset)
	return system, system
}

func (g *Guard) hold(offset, monotonic int64) {
	g.held = &leap{offset, monotonic}
	g.alert.Store(true)
	until := "it has lasted five minutes"
	if offset-g.trusted > g.maxJump {
		until = "LB.CLOCK ACCEPT"
	}
	g.logger.Warn("the system clock has leapt ahead, and the leap is held back",
		"clock", format(offset+monotonic), "data_time", format(g.adopted.Load()+monotonic), "until", until)
}

func (g *Guard) adopt(offset int64) {
	g.trusted, g.held, g.stoppedAt = max(g.trusted, offset), nil, 0
	g.adopted.Store(offset)
	g.alert.Store(false)
}

// trust adopts an offset, and forgets any higher one.
func (g *Guard) trust(offset int64) {
	g.trusted = offset
	g.adopt(offset)
}

// Accept adopts the system clock, however far ahead it is.
func (g *Guard) Accept() {
	g.mu.Lock()
	defer g.mu.Unlock()
	system, monotonic := g.read()
	if g.alert.Load() {
		g.logger.Warn("accepted the system clock", "clock", format(system))
	}
	g.started = 0
	g.adopt(system - monotonic)
}

// Reached tells the Guard of the data's time. A clock that moves up to that
// time has not leapt, as when it is first set after a boot.
func (g *Guard) Reached(dataTime int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, monotonic := g.read()
	g.trusted = max(g.trusted, dataTime-monotonic)
}

// Compare measures the system clock against the time that a majority of a
// cluster has reached, in place of its own past. A new leader calls it.
func (g *Guard) Compare(majority int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, monotonic := g.read()
	g.started = min(g.started, majority)
	g.trust(majority - monotonic)
	g.judge()
}

// CheckStart has writes refused if the clock, when the process started, was more
// than the largest jump past the time of data that a real clock had stamped.
func (g *Guard) CheckStart(dataTime int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.started-dataTime <= g.maxJump {
		return
	}
	g.stoppedAt = max(dataTime, 1)
	g.alert.Store(true)
	g.logger.Error("the system clock is too far past the data's time, so writes are refused until it is set right or LB.CLOCK ACCEPT",
		"clock", format(g.started), "data_time", format(dataTime))
}

// ErrTooFarAhead is the kind of a Status's Refusal.
var ErrTooFarAhead = fault.New(fault.ErrConflict, "the system clock is too far past the data's time")

// Status says what a Guard is doing about the system clock.
type Status struct {
	// Held is how many milliseconds of the system clock's time are held back.
	Held int64
	// Refusal is the error that writes get, or nil.
	Refusal error
}

// Status costs one atomic load while all is well. A nil Guard holds nothing back.
func (g *Guard) Status() Status {
	if g == nil || !g.alert.Load() {
		return Status{}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	now, system := g.judge()
	status := Status{Held: system - now}
	if g.stoppedAt != 0 {
		status.Refusal = fault.New(ErrTooFarAhead, fmt.Sprintf(
			"writes are refused because the system clock, %s, is too far past the data's time, %s: set the clock right or, if it is right, send LB.CLOCK ACCEPT",
			format(system), format(now)))
	}
	return status
}

func format(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }
