// Package store is the directory of a node: the three stores that Raft asks
// for, made of the same segments and snapshot files as a single server's.
//
//	NODE                       the node's name and id, its term and vote, the
//	                           level, and which of the other files must exist
//	SYNCED                     the last record that is known to be synced
//	raft-0000000000000002.db   a snapshot
//	raft-0000000000000731.wal  records from number 731 on, each an entry of the log
//
// Segments are only appended to. An entry whose index is not the next one
// replaces those from its index on, so records are numbered apart from entries.
// The log reaches back to the snapshot before the newest, for followers that lag.
// That snapshot stays too, and so may older files, as history: a start needs none of them.
//
// Raft's usual store, a bbolt file, syncs twice for an append, keeps deleted
// entries in its free pages, and opens with an entry less if a meta page is
// damaged. A node that forgets an entry can lose an acknowledged write.
package store

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Dir is a node's directory, locked. It is safe for concurrent use.
type Dir struct {
	fs   vfs.FS
	path string
	lock io.Closer

	// writing is held during each change to the files, and taken before mu.
	writing  sync.Mutex
	active   *wal.Writer // nil until there are files
	mark     vfs.File    // SYNCED
	unmarked bool        // SYNCED was written and not yet synced
	record   uint64      // the number of the last one
	buf      []byte
	drafts   map[uint64]bool // the numbers of the snapshots being written
	kept     checkpoint.Kept
	unswept  bool   // the last sweep failed
	numbered uint64 // the highest number given to a snapshot

	// These are changed under both locks, and read under either.
	mu       sync.Mutex
	control  control
	segments []*segment
	log      entries
	cutOff   bool // as in olderList
	syncs    uint64
	syncTime time.Duration

	failure   atomic.Pointer[error]
	appending atomic.Pointer[time.Time] // when the append that is under way began
}

var (
	_ raft.LogStore      = (*Dir)(nil)
	_ raft.StableStore   = (*Dir)(nil)
	_ raft.SnapshotStore = (*Dir)(nil)
)

// Exists reports whether path is the directory of a node.
func Exists(path string) bool {
	_, err := os.Stat(filepath.Join(path, controlName))
	return err == nil
}

// Open opens the directory of the named node, and cuts off a torn tail. If it is
// damaged, Open changes nothing. If it is no node's yet, the Dir has a new id,
// and makes its files at Claim or with its first snapshot.
func Open(fsys vfs.FS, path, name string, policy checkpoint.Policy) (*Dir, error) {
	lock, err := vfs.MakeAndLock(path)
	if err != nil {
		return nil, err
	}
	d := &Dir{fs: fsys, path: path, lock: lock, drafts: map[uint64]bool{}}
	if err := d.recover(name, policy); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Dir) recover(name string, policy checkpoint.Policy) error {
	if !Exists(d.path) {
		d.control = control{level: wire.Level1, id: uint64(rand.Int64()), name: name, segments: []uint64{1}}
		d.control.snapshot.savedAt = time.Now().UnixMilli()
		return errors.Join(d.checkUnused(), d.findKept(policy))
	}
	unsynced, err := d.load()
	if err != nil {
		return err
	}
	if d.control.name != name {
		return fault.Invalid(fmt.Sprintf("%s is the directory of the node %s, and not of %s", d.path, fault.Quote(d.control.name), fault.Quote(name)))
	}
	if err := d.findKept(policy); err != nil {
		return err
	}
	if err := d.openForWriting(unsynced); err != nil {
		return fmt.Errorf("cannot write to the data directory: %w", err)
	}
	return nil
}

// openForWriting makes the files hold just what was loaded, durably.
func (d *Dir) openForWriting(unsynced int64) (err error) {
	last := d.segments[len(d.segments)-1]
	d.active, err = wal.Reopen(d.fs, d.file(segmentName(last.first)), d.segmentID(last.first), unsynced, last.end)
	if err != nil {
		return err
	}
	d.mark, err = d.fs.Open(d.file(syncedName))
	if err != nil {
		return err
	}
	return errors.Join(d.markSynced(), d.sweep())
}

// initialize makes the files that the first NODE will name.
func (d *Dir) initialize() (err error) {
	d.mark, err = d.fs.Create(d.file(syncedName))
	if err != nil {
		return err
	}
	if err := errors.Join(d.markSynced(), d.mark.Sync()); err != nil {
		return err
	}
	writer, s, err := d.createSegment()
	if err == nil {
		d.activate(writer, s)
	}
	return err
}

// Claim makes the directory this node's, if it is not yet, and so keeps its id.
func (d *Dir) Claim() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.active != nil {
		return nil
	}
	return d.commit(func(*control) {})
}

// ID tells this directory from any other that the node has had.
func (d *Dir) ID() uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.control.id
}

// Empty reports whether the directory holds neither a snapshot nor an entry.
func (d *Dir) Empty() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.control.snapshot.number == 0 && len(d.log.list) == 0
}

func (d *Dir) file(name string) string { return filepath.Join(d.path, name) }

func (d *Dir) segmentID(first uint64) wal.ID { return wal.ID{Dir: d.control.id, Number: first} }

// markSynced costs no fsync: the mark outlives the process at once, and a power
// cut after Flush.
func (d *Dir) markSynced() error {
	d.buf, d.unmarked = syncedFormat.Append(d.buf[:0], d.control.id, d.record), true
	_, err := d.mark.WriteAt(d.buf, 0)
	return err
}

// Flush makes durable the knowledge of how far the log is synced.
func (d *Dir) Flush() error {
	d.writing.Lock()
	mark, unmarked := d.mark, d.unmarked
	d.unmarked = false
	d.writing.Unlock()
	if !unmarked {
		return nil
	}
	return d.fail(mark.Sync())
}

// fail makes every later change fail too, if cause is an error: after a failed
// write or fsync, what the files hold is unknown.
func (d *Dir) fail(cause error) error {
	if cause != nil {
		d.failure.CompareAndSwap(nil, &cause)
	}
	return cause
}

// Err returns the failure after which the directory takes no changes, or nil.
func (d *Dir) Err() error {
	if err := d.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Status fills in what the files say.
func (d *Dir) Status() core.DiskStatus {
	d.mu.Lock()
	defer d.mu.Unlock()
	snapshot := &d.control.snapshot
	return core.DiskStatus{
		Dir: d.path, SyncAlways: true, LastSave: time.UnixMilli(snapshot.savedAt),
		SnapshotBytes: snapshot.fileSize, LogBytes: d.logBytes(),
		Unsaved: max(d.log.last(), snapshot.index) - snapshot.index, Syncs: d.syncs, SyncTime: d.syncTime,
	}
}

// Usage measures the files, for a snapshot that would end at the entry applied.
func (d *Dir) Usage(applied uint64) checkpoint.Usage {
	d.mu.Lock()
	defer d.mu.Unlock()
	snapshot := &d.control.snapshot
	unsaved := d.log.bytesAfter(snapshot.index) - d.log.bytesAfter(max(applied, snapshot.index))
	return checkpoint.Usage{Snapshot: snapshot.fileSize, Log: d.logBytes(), Unsaved: unsaved, CutOff: d.cutOff}
}

// logBytes needs d.mu.
func (d *Dir) logBytes() (n int64) {
	for _, s := range d.segments {
		n += s.end - wal.EmptySize()
	}
	return n
}

// Close releases the directory.
func (d *Dir) Close() (err error) {
	if d.Err() == nil {
		err = d.Flush()
	}
	d.writing.Lock()
	defer d.writing.Unlock()
	_ = d.fail(fault.ErrClosed) // for later calls
	if d.active != nil {
		err = errors.Join(err, d.active.Close())
	}
	if d.mark != nil {
		err = errors.Join(err, d.mark.Close())
	}
	for _, s := range d.segments {
		err = errors.Join(err, s.file.Close())
	}
	return errors.Join(err, d.lock.Close())
}
