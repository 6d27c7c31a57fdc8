package local

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
)

// Save implements core.DiskLog.
func (l *Log) Save() error { return l.saver.Save() }

// SaveLast implements core.DiskLog.
func (l *Log) SaveLast() error { return l.saver.SaveLast() }

// SaveInBackground implements core.DiskLog.
func (l *Log) SaveInBackground() error { return l.saver.SaveInBackground() }

func (l *Log) hasUnsaved() bool { return l.measure().Unsaved > 0 }

func (l *Log) measure() checkpoint.Usage {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.usage
}

// A cut is the state at the end of a segment.
type cut struct {
	state   *core.Snapshot
	seq     uint64
	bytes   int64  // of the records since the newest snapshot
	records uint64 // their count
}

// save writes one snapshot. The saver decides when.
func (l *Log) save() error {
	start := time.Now()
	c, err := l.cut()
	if err != nil {
		return fmt.Errorf("cannot start a snapshot: %w", err)
	}
	defer c.state.Release()
	size, err := l.dir.saveSnapshot(c.seq, start, func(w io.Writer) error { return c.state.Save(l.saver.Pace(w)) })
	if err != nil {
		return fmt.Errorf("cannot write a snapshot: %w", err)
	}
	l.mu.Lock()
	l.usage = checkpoint.Usage{Snapshot: size, Log: l.usage.Unsaved, Unsaved: l.usage.Unsaved - c.bytes}
	l.unsaved -= c.records
	l.savedAt = start
	l.mu.Unlock()
	l.options.Logger.Info("wrote a snapshot", "bytes", size, "last_record", c.seq, "took", time.Since(start).Round(time.Millisecond))
	return nil
}

// cut moves the log on to a new segment, and takes the state at that point.
// Its I/O comes before and after it holds the writers' locks, so they hardly wait.
func (l *Log) cut() (cut, error) {
	next, err := l.dir.newSegment(l.db.Level())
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
	c.bytes, c.records = l.usage.Unsaved, l.unsaved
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
