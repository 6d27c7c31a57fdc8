// Package loading logs the progress of a start, so that an operator can tell a
// server that is busy with its data from one that hangs.
package loading

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// The pause between two lines doubles from the first of these to the second.
const (
	firstPause   = time.Second
	longestPause = 16 * time.Second
)

// A Progress logs a line as it begins, and then now and again until Stop. The
// lines come from a goroutine of its own, so they go on during one long step.
type Progress struct {
	done    atomic.Uint64
	stop    chan struct{}
	running sync.WaitGroup
}

// Snapshot begins the Progress of loading a snapshot of about the given size.
func Snapshot(logger *slog.Logger, size int64) *Progress {
	return begin(logger, "loading the snapshot", "bytes", uint64(size))
}

// Log begins the Progress of replaying a number of records.
func Log(logger *slog.Logger, records uint64) *Progress {
	return begin(logger, "replaying the log", "records", records)
}

func begin(logger *slog.Logger, message, unit string, total uint64) *Progress {
	p := &Progress{stop: make(chan struct{})}
	log := func() {
		done := min(p.done.Load(), total)
		logger.Info(message, unit, done, "of", total, "percent", 100*done/max(total, 1))
	}
	log()
	p.running.Go(func() {
		for pause := firstPause; ; pause = min(2*pause, longestPause) {
			select {
			case <-p.stop:
				return
			case <-time.After(pause):
				log()
			}
		}
	})
	return p
}

// Add counts n more bytes or records as done.
func (p *Progress) Add(n uint64) { p.done.Add(n) }

// Write counts the bytes of b as done.
func (p *Progress) Write(b []byte) (int, error) {
	p.Add(uint64(len(b)))
	return len(b), nil
}

// Stop ends the logging.
func (p *Progress) Stop() {
	close(p.stop)
	p.running.Wait()
}
