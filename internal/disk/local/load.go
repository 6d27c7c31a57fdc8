package local

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
)

var errForeign = header.Damaged("the file was renamed, or belongs to another data directory")

// Load verifies every file of a directory, and brings db, which is new and not
// started, as far as the good ones reach. It holds the directory's lock
// meanwhile, and changes nothing there. Damage is no error of Load's: see the
// report's Err.
func Load(dir string, db *core.DB) (_ *Report, err error) {
	lock, err := vfs.Lock(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	entries, err := list(dir)
	if err != nil {
		return nil, err
	}
	if unused(entries) {
		return nil, fmt.Errorf("%s holds no Tiebreak data", dir)
	}
	return load(dir, entries, db), nil
}

// unused reports whether nothing was ever stored: at most, a first start
// crashed before it wrote CONTROL.
func unused(entries []entry) bool {
	return len(entries) == 0 ||
		len(entries) == 1 && entries[0].name == segmentName(0) && entries[0].size <= wal.EmptySize()
}

func load(dir string, entries []entry, db *core.DB) *Report {
	r := &Report{Dir: dir}
	r.loadControl(entries)
	c := r.control

	// The first sequence number after each snapshot, or 0 if that is unknown.
	afterNewest := r.loadSnapshot(c.snapshot, db)
	afterSpare := afterNewest
	if c.spare != c.snapshot {
		afterSpare = r.loadSnapshot(c.spare, db)
	}

	live := run{report: r, next: afterSpare}
	if r.Loaded && r.base != c.spare {
		spare := run{report: r, next: afterSpare}
		spare.read(c.spare, r.base-1, position{r.base - 1, afterNewest - 1})
		r.usage.Log, live.next = spare.bytes, afterNewest
	}
	first := c.spare
	if r.Loaded {
		first, live.db = r.base, db
	}
	start := live.next
	r.Synced = live.read(first, c.segment, c.synced)
	r.live, r.usage.Unsaved = live.segments, live.bytes
	r.usage.Log += live.bytes
	if r.Loaded {
		r.Seq, r.Replayed = live.next-1, live.next-start
	}
	if r.base == 0 && r.Seq == 0 && !r.Whole() {
		r.Loaded = false // the empty state alone is nothing to salvage
	}
	return r
}

func (r *Report) loadControl(entries []entry) {
	file := r.add(controlName)
	var err error
	r.control, err = readControl(r.Dir)
	if err != nil {
		file.fail(err)
		r.control, r.guessed = guessControl(r.Dir, entries), true
		return
	}
	file.Holds = fmt.Sprintf("the log is synced up to record %d", r.control.synced.Seq)
	for _, e := range entries {
		// No record goes to a segment before CONTROL names it.
		if e.kind == segmentFile && e.number > r.control.segment && e.size > wal.EmptySize() {
			file.fail(header.Damaged("the file is older than %s", e.name))
			r.control, r.guessed = guessControl(r.Dir, entries), true
			return
		}
	}
}

// guessControl stands in for a lost CONTROL, so that the rest can be salvaged.
func guessControl(dir string, entries []entry) (c control) {
	oldest := ^uint64(0)
	for _, e := range entries {
		path := filepath.Join(dir, e.name)
		switch e.kind {
		case segmentFile:
			oldest, c.segment = min(oldest, e.number), e.number
			if id, err := identifySegment(path); err == nil {
				c.id = id.Dir
			}
		case snapshotFile:
			c.spare, c.snapshot = c.snapshot, e.number
			if snapshot, err := snapfile.Open(path); err == nil {
				c.id = snapshot.Dir
				_ = snapshot.Close() // only read
			}
		}
	}
	if c.spare < oldest {
		c.spare = c.snapshot
	}
	c.segment = max(c.segment, c.snapshot)
	return c
}

func identifySegment(path string) (wal.ID, error) {
	file, err := os.Open(path)
	if err != nil {
		return wal.ID{}, err
	}
	id, err := wal.Identify(file)
	return id, errors.Join(err, file.Close())
}

// loadSnapshot verifies a snapshot and, unless another was loaded, loads it. It
// returns the sequence number that follows it, or 0 if it is faulty.
func (r *Report) loadSnapshot(number uint64, db *core.DB) (next uint64) {
	var seq uint64
	if number > 0 {
		file := r.add(snapshotName(number))
		var err error
		seq, err = r.readSnapshot(number, db)
		if err != nil {
			file.fail(err)
			return 0
		}
		file.Holds = fmt.Sprintf("the data as of record %d", seq)
	}
	if !r.Loaded {
		r.Loaded, r.base = true, number
	}
	return seq + 1
}

func (r *Report) readSnapshot(number uint64, db *core.DB) (seq uint64, err error) {
	snapshot, err := snapfile.Open(filepath.Join(r.Dir, snapshotName(number)))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	if snapshot.Dir != r.control.id || snapshot.Number != number {
		return 0, errForeign
	}
	if r.Loaded {
		return snapshot.Seq, nil
	}
	r.usage.Snapshot = snapshot.Size
	return snapshot.Seq, db.Restore(snapshot)
}
