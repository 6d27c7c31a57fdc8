// Package local is the core.Log of a DB that is kept in a data directory. It
// commits batches in groups that share one write and one fsync, and takes
// snapshots while they go on.
//
// The directory holds:
//
//	CONTROL                which of the others must exist, and how far the log is synced
//	snapshot-0000000007.db the state at one point of the log
//	log-0000000007.wal     the records from that point to the next snapshot's
//
// Snapshot 0 is the empty state, and has no file. A directory keeps its newest
// snapshot, the one before it (the spare) and every segment from the spare's on.
// Older files may stay as history. CONTROL does not name those, and a start does
// not read them.
//
// A file is durable before CONTROL names it, and CONTROL has durably dropped it
// before it is removed. So a file that CONTROL names and that is not there is
// damage, and a file that it does not name is history or a leftover of a crash.
package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Options configure a Log. All must be set; see Defaults.
type Options struct {
	FS     vfs.FS
	Logger *slog.Logger
	// SyncAlways syncs each group before it is applied, and not just each Tick.
	SyncAlways bool
	// KeepFormat leaves the directory at its level, and starts a new one at the first.
	KeepFormat bool
	// Tick is how often the log and CONTROL are synced if they need it.
	Tick time.Duration
	checkpoint.Policy
}

// Defaults returns the options that the documentation promises.
func Defaults() Options {
	return Options{FS: vfs.OS{}, Logger: slog.Default(), SyncAlways: true, Tick: time.Second, Policy: checkpoint.Defaults()}
}

// A Log keeps a DB on disk. Its locks are taken in the order of their fields.
type Log struct {
	options Options
	path    string
	db      *core.DB
	dir     *directory
	saver   *checkpoint.Saver

	// syncing keeps the segment open during an fsync outside of writing.
	syncing sync.Mutex

	writing sync.Mutex
	segment *wal.Writer
	written position

	// applying is taken before writing is released, so that groups are applied in
	// the log's order, one while the next is written.
	applying sync.Mutex

	mu      sync.Mutex
	open    *commitGroup // takes new batches; nil if none waits
	usage   checkpoint.Usage
	unsaved uint64 // records after the newest snapshot
	savedAt time.Time

	synced   atomic.Uint64 // sequence number
	syncs    atomic.Uint64
	syncTime atomic.Int64
	failure  atomic.Pointer[error]
	closed   atomic.Bool

	stop   chan struct{}
	ticker sync.WaitGroup
}

var (
	_ core.Log         = (*Log)(nil)
	_ core.DiskLog     = (*Log)(nil)
	_ core.LevelHolder = (*Log)(nil)
)

// Open loads a directory into db, which is new, and starts db on it.
func Open(path string, db *core.DB, options Options) (*Log, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	dir, start, err := openDirectory(path, db, options)
	if err != nil {
		return nil, err
	}
	l := &Log{
		options: options, path: path, db: db, dir: dir, segment: start.Segment,
		written: position{Segment: start.Segment.Number(), Seq: start.Seq},
		usage:   start.usage, unsaved: start.Replayed, savedAt: start.SavedAt, stop: make(chan struct{}),
	}
	l.synced.Store(start.Seq)
	store := checkpoint.Store{Usage: l.measure, Err: l.Writable, HasUnsaved: l.hasUnsaved, Save: l.save}
	l.saver = checkpoint.NewSaver(options.Policy, store, start.SavedAt, options.Logger)
	for _, file := range start.Files {
		name := filepath.Join(path, file.Name)
		if file.Torn > 0 {
			options.Logger.Warn("cut a torn tail off the log", "file", name, "bytes", file.Torn, "last_record", start.Seq)
		}
		if file.Err != nil {
			options.Logger.Warn("the newest snapshot is damaged; the one before it and the log gave the same data",
				"file", name, "cause", file.Err)
		}
	}
	if start.Raised {
		options.Logger.Warn("raised the storage format, so older releases can no longer read the directory", "dir", path, "format", db.Level())
	}
	db.Start(l)
	if start.FellBack() {
		_ = l.SaveInBackground() // nothing can refuse it yet
	}
	l.ticker.Go(l.tick)
	return l, nil
}

func (l *Log) tick() {
	ticker := time.NewTicker(l.options.Tick)
	defer ticker.Stop()
	for {
		select {
		case <-l.stop:
			return
		case <-ticker.C:
			if l.Flush() == nil {
				l.saver.SaveIfDue()
				_ = l.dir.expire() // the next tick tries again, and the next snapshot reports it
			}
		}
	}
}

// Flush makes every write so far durable, and then the note in CONTROL that says so.
func (l *Log) Flush() error {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.writing.Lock()
	segment, written := l.segment, l.written
	l.writing.Unlock()
	if err := l.sync(segment, written); err != nil {
		return err
	}
	return l.fail(l.dir.flush())
}

// sync makes the log durable up to a record of segment, if it is not yet.
func (l *Log) sync(segment *wal.Writer, to position) error {
	// A second fsync may report success for pages that the first one dropped.
	if err := l.failed(); err != nil || l.synced.Load() >= to.Seq {
		return err
	}
	start := time.Now()
	if err := segment.Sync(); err != nil {
		return l.fail(err)
	}
	l.syncs.Add(1)
	l.syncTime.Add(int64(time.Since(start)))
	l.synced.Store(to.Seq)
	return l.fail(l.dir.markSynced(to))
}

// fail makes the DB read-only if cause is an error, and returns what writes get.
func (l *Log) fail(cause error) error {
	if cause == nil {
		return nil
	}
	err := fault.New(fault.ErrReadOnly, fmt.Sprintf(
		"writes are refused because the log cannot be stored (%v): mend the disk, then restart", cause))
	if l.failure.CompareAndSwap(nil, &err) {
		l.options.Logger.Error("the log cannot be stored; only reads are served until a restart", "cause", cause)
	}
	return l.failed()
}

func (l *Log) failed() error {
	if err := l.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Writable implements core.Log.
func (l *Log) Writable() error {
	if l.closed.Load() {
		return fault.ErrClosed
	}
	return l.failed()
}

// WhyLevelHeld implements core.LevelHolder.
func (*Log) WhyLevelHeld() string {
	return "start without --keep-format (persist.WithKeepFormat in Go), after which older releases cannot read the directory"
}

// Confirm implements core.Log. A single server's state is always current.
func (l *Log) Confirm(context.Context) error { return nil }

// Status implements core.DiskLog.
func (l *Log) Status() core.DiskStatus {
	saving, saveErr := l.saver.Status()
	l.mu.Lock()
	defer l.mu.Unlock()
	return core.DiskStatus{
		Dir: l.path, SyncAlways: l.options.SyncAlways, WriteErr: l.failed(),
		Saving: saving, LastSave: l.savedAt, SaveErr: saveErr, Unsaved: l.unsaved,
		SnapshotBytes: l.usage.Snapshot, LogBytes: l.usage.Log,
		Syncs: l.syncs.Load(), SyncTime: time.Duration(l.syncTime.Load()),
	}
}

// Close implements core.Log. It writes a snapshot, unless the newest has it all.
func (l *Log) Close() error {
	if l.closed.Swap(true) {
		return nil
	}
	close(l.stop)
	l.ticker.Wait()
	l.saver.Stop()
	err := l.Flush() // also waits for the last group that was let in
	if err == nil {
		if err = l.SaveLast(); err != nil {
			err = fmt.Errorf("%w; no write is lost, since the log has them all", err)
		}
	}
	return errors.Join(err, l.segment.Close(), l.dir.close())
}
