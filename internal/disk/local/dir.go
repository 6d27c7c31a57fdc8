package local

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A directory is a data directory that is locked and open for writing. Only one
// goroutine at a time may call newSegment and saveSnapshot.
type directory struct {
	fs   vfs.FS
	path string
	lock io.Closer
	file vfs.File // CONTROL

	// sweeping is held while files are removed, and is taken before mu.
	sweeping sync.Mutex
	kept     checkpoint.Kept
	unswept  bool // the last sweep failed

	mu      sync.Mutex
	control control
	buf     []byte
	dirty   bool  // CONTROL was written and not yet synced
	err     error // once CONTROL has failed, what it holds is unknown
}

// A resumption is where the log goes on when a directory has been opened.
type resumption struct {
	*Report
	// Segment takes the next record, and is the caller's to close.
	Segment *wal.Writer
	SavedAt time.Time
	// Raised says that the directory was at a lower level before it was opened.
	Raised bool
}

// openDirectory loads a directory, or a new one, into db, which is new and not started.
// It cuts off a torn tail and removes leftovers. If the directory is damaged it
// changes nothing. Otherwise the directory and db end up at the level that
// the options ask for, or above it.
func openDirectory(path string, db *core.DB, options Options) (*directory, resumption, error) {
	lock, entries, err := acquire(path)
	if err != nil {
		return nil, resumption{}, err
	}
	d := &directory{fs: options.FS, path: path, lock: lock}
	start, err := d.recover(entries, db, options)
	if err != nil {
		return nil, resumption{}, errors.Join(err, d.close())
	}
	return d, start, nil
}

func (d *directory) recover(entries []entry, db *core.DB, options Options) (resumption, error) {
	level := wire.Newest
	if options.KeepFormat {
		level = wire.Level1
	}
	if unused(entries) {
		if err := initialize(d.fs, d.path, newControl(0, level)); err != nil {
			return resumption{}, fmt.Errorf("cannot write to the data directory: %w", err)
		}
	}
	report := load(d.path, entries, db, options.Logger)
	if err := report.Err(); err != nil {
		return resumption{}, err
	}
	start := resumption{Report: report, SavedAt: time.UnixMilli(int64(report.control.savedAt)), Raised: level > report.control.level}
	d.kept = findKept(options.Policy, d.path, entries, report)
	var err error
	start.Segment, err = d.makeDurable(report)
	if err == nil && start.Raised {
		start.Segment, err = d.raiseLevel(level, start.Segment)
	}
	if err != nil {
		return resumption{}, fmt.Errorf("cannot write to the data directory: %w", err)
	}
	db.Apply(&core.Batch{Level: d.control.level}) // unlogged, as in DB.RaiseLevel
	return start, nil
}

// makeDurable cuts the files back to what was loaded, and syncs them. After a kill
// that data may be only in the system's cache, and readers are about to see it.
func (d *directory) makeDurable(report *Report) (last *wal.Writer, err error) {
	d.control = report.control
	d.file, err = d.fs.Open(filepath.Join(d.path, controlName))
	if err != nil {
		return nil, err
	}
	if err := vfs.SyncDir(d.fs, d.path); err != nil {
		return nil, err
	}
	synced := d.control.synced
	for _, s := range report.live {
		if last != nil {
			if err := last.Close(); err != nil {
				return nil, err
			}
		}
		id := wal.ID{Dir: d.control.id, Number: s.number}
		last, err = wal.Reopen(d.fs, filepath.Join(d.path, s.file.Name), id, s.unsynced, s.End)
		if err != nil {
			return nil, err
		}
		if s.records > 0 {
			synced = position{s.number, s.Next - 1}
		}
	}
	err = d.commit(func(c *control) { c.snapshot, c.synced = report.base, synced })
	if err == nil {
		err = d.sweep(math.MaxUint64)
	}
	if err != nil {
		return nil, errors.Join(err, last.Close())
	}
	return last, nil
}

// update overwrites CONTROL, without syncing it.
func (d *directory) update(change func(*control)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		change(&d.control)
		d.buf, d.dirty = d.control.append(d.buf[:0]), true
		_, d.err = d.file.WriteAt(d.buf, 0)
	}
	return d.err
}

// commit changes CONTROL durably.
func (d *directory) commit(change func(*control)) error {
	if err := d.update(change); err != nil {
		return err
	}
	return d.sync()
}

func (d *directory) current() control {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.control
}

func (d *directory) sync() error {
	err := d.file.Sync()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		d.err = err
	}
	return d.err
}

// markSynced notes that the log is durable up to a record. The note costs no
// fsync: it outlives the process at once, and a power cut after flush.
func (d *directory) markSynced(p position) error { return d.update(func(c *control) { c.synced = p }) }

// flush makes the last markSynced durable. It also returns any earlier failure
// to write CONTROL.
func (d *directory) flush() error {
	d.mu.Lock()
	dirty, err := d.dirty, d.err
	d.dirty = false
	d.mu.Unlock()
	if !dirty || err != nil {
		return err
	}
	return d.sync()
}

// raiseLevel closes the last segment, and returns a new one for the records of a
// higher level. From then on an older release refuses the directory.
func (d *directory) raiseLevel(level wire.Level, last *wal.Writer) (*wal.Writer, error) {
	if err := last.Close(); err != nil {
		return nil, err
	}
	return d.newSegment(level)
}

// newSegment adds a segment with no records to the log. CONTROL names it and takes
// its level in one write.
func (d *directory) newSegment(level wire.Level) (*wal.Writer, error) {
	c := d.current()
	segment, err := createSegment(d.fs, d.path, wal.ID{Dir: c.id, Number: c.segment + 1}, level)
	if err != nil {
		return nil, err
	}
	if err := d.commit(func(c *control) { c.segment, c.level = c.segment+1, level }); err != nil {
		return nil, errors.Join(err, segment.Close())
	}
	return segment, nil
}

// saveSnapshot stores what save writes as the newest snapshot, and returns its
// size. That must be the state after the record seq, which is marked as synced
// and is the last before the newest segment. The snapshot that it replaces
// becomes the spare.
func (d *directory) saveSnapshot(seq uint64, at time.Time, save func(io.Writer) error) (int64, error) {
	c := d.current()
	manifest := snapfile.Manifest{Dir: c.id, Number: c.segment, Seq: seq}
	size, err := snapfile.Write(d.fs, filepath.Join(d.path, snapshotName(c.segment)), manifest, save)
	if err != nil {
		return 0, err
	}
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	if err := d.commit(func(c *control) { c.spare, c.snapshot, c.savedAt = c.snapshot, c.segment, unixMilli(at) }); err != nil {
		return 0, err
	}
	d.kept = d.kept.Replace(checkpoint.Older{Number: c.snapshot, Segment: c.snapshot})
	return size, d.sweep(math.MaxUint64)
}

// close releases the directory, without flush.
func (d *directory) close() error {
	var err error
	if d.file != nil {
		err = d.file.Close()
	}
	return errors.Join(err, d.lock.Close())
}
