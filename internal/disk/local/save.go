package local

import (
	"errors"
	"fmt"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// A saveRun is one attempt at a snapshot.
type saveRun struct {
	done chan struct{}
	err  error
}

// Save implements core.DiskLog.
func (l *Log) Save() error {
	l.awaitSave() // one that is under way may lack the caller's writes
	run, _ := l.startSave()
	if run == nil {
		return l.Writable()
	}
	<-run.done
	return run.err
}

// SaveInBackground implements core.DiskLog.
func (l *Log) SaveInBackground() error {
	switch run, started := l.startSave(); {
	case run == nil:
		return l.Writable()
	case !started:
		return core.ErrSaving
	}
	return nil
}

// startSave returns the run that is under way, or starts one. It returns nil if
// the log is not writable.
func (l *Log) startSave() (run *saveRun, started bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.startSaveLocked()
}

func (l *Log) startSaveLocked() (*saveRun, bool) {
	if l.Writable() != nil {
		return nil, false
	}
	if l.saving != nil {
		return l.saving, false
	}
	run := &saveRun{done: make(chan struct{})}
	l.saving = run
	go func() {
		defer close(run.done)
		if run.err = l.save(); run.err != nil {
			l.options.Logger.Error("the snapshot failed, so the log goes on growing", "cause", run.err)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.saving, l.saveErr, l.saveErrAt = nil, run.err, time.Now()
	}()
	return run, true
}

func (l *Log) awaitSave() {
	l.mu.Lock()
	run := l.saving
	l.mu.Unlock()
	if run != nil {
		<-run.done
	}
}

// awaitRoom holds writes back if they have outrun a snapshot by too much.
func (l *Log) awaitRoom() {
	l.mu.Lock()
	full := l.usage.SpareLog+l.usage.LiveLog > l.usage.Snapshot+l.options.Allowance
	l.mu.Unlock()
	if full {
		l.awaitSave()
	}
}

// logIsLong needs l.mu.
func (l *Log) logIsLong() bool { return l.usage.LiveLog > l.usage.Snapshot/4+l.options.SaveAfter }

// autoSave needs l.mu.
func (l *Log) autoSave() {
	if l.saveErr == nil || time.Since(l.saveErrAt) >= l.options.RetryAfter {
		l.startSaveLocked()
	}
}

func (l *Log) saveIfDue() {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.usage.SpareLog+l.usage.LiveLog > 0 && time.Since(l.savedAt) >= l.options.SaveEvery
	if old || l.logIsLong() {
		l.autoSave()
	}
}

// A cut is the state at the end of a segment.
type cut struct {
	state   *core.Snapshot
	seq     uint64
	bytes   int64  // of the records since the newest snapshot
	records uint64 // their count
}

func (l *Log) save() error {
	start := time.Now()
	c, err := l.cut()
	if err != nil {
		return fmt.Errorf("cannot start a snapshot: %w", err)
	}
	defer c.state.Release()
	size, err := l.dir.saveSnapshot(c.seq, start, l.paced(c.state.Save))
	if err != nil {
		return fmt.Errorf("cannot write a snapshot: %w", err)
	}
	l.mu.Lock()
	l.usage.Snapshot, l.usage.SpareLog = size, c.bytes
	l.usage.LiveLog -= c.bytes
	l.unsaved -= c.records
	l.savedAt = start
	l.mu.Unlock()
	l.options.Logger.Info("wrote a snapshot", "bytes", size, "last_record", c.seq, "took", time.Since(start).Round(time.Millisecond))
	return nil
}

// cut moves the log on to a new segment, and takes the state at that point.
// Writes wait for no I/O of its own: it all comes before and after the locks.
func (l *Log) cut() (cut, error) {
	next, err := l.dir.newSegment()
	if err != nil {
		return cut{}, err
	}
	l.syncing.Lock()
	defer l.syncing.Unlock()

	l.writing.Lock()
	l.applying.Lock()
	previous, written := l.segment, l.written
	l.segment = next
	c := cut{state: l.db.Snapshot(), seq: written.Seq}
	l.mu.Lock()
	c.bytes, c.records = l.usage.LiveLog, l.unsaved
	l.mu.Unlock()
	l.applying.Unlock()
	l.writing.Unlock()

	// The spare needs this segment whole to stand in for the new snapshot.
	if err := errors.Join(l.sync(previous, written), previous.Close()); err != nil {
		c.state.Release()
		return cut{}, err
	}
	return c, nil
}
