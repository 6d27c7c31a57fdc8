package local

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/loading"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
)

// Load verifies every file of a directory, and brings db, which is new and not
// started, as far as the good ones reach. It holds the directory's lock
// meanwhile, and changes nothing there. Damage is no error of Load's: see the
// report's Err.
func Load(dir string, db *core.DB, logger *slog.Logger) (_ *Report, err error) {
	lock, err := vfs.Lock(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	entries, err := listUsed(dir)
	if err != nil {
		return nil, err
	}
	return load(dir, entries, db, logger), nil
}

// listUsed is list, for a directory that must hold data.
func listUsed(dir string) ([]entry, error) {
	entries, err := list(dir)
	if err == nil && unused(entries) {
		return nil, fmt.Errorf("%s holds no Tiebreak data", dir)
	}
	return entries, err
}

// unused reports whether nothing was ever stored: at most, a first start
// crashed before it wrote CONTROL.
func unused(entries []entry) bool {
	return len(entries) == 0 ||
		len(entries) == 1 && entries[0].name == segmentName(0) && entries[0].size <= wal.EmptySize()
}

func load(dir string, entries []entry, db *core.DB, logger *slog.Logger) *Report {
	r := &Report{Dir: dir, logger: logger}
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
		switch e.kind {
		case segmentFile:
			oldest, c.segment = min(oldest, e.number), e.number
		case snapshotFile:
			c.spare, c.snapshot = c.snapshot, e.number
		}
	}
	c.id = history.GuessID(filesOf(dir, entries, snapshotFile), filesOf(dir, entries, segmentFile))
	if c.spare < oldest {
		c.spare = c.snapshot
	}
	c.segment = max(c.segment, c.snapshot)
	return c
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
	path := filepath.Join(r.Dir, snapshotName(number))
	var progress *loading.Progress
	if !r.Loaded {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		progress = loading.Snapshot(r.logger, info.Size())
		defer progress.Stop()
	}
	snapshot, err := snapfile.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	if snapshot.Dir != r.control.id || snapshot.Number != number {
		return 0, history.ErrForeign
	}
	if r.Loaded {
		return snapshot.Seq, nil
	}
	r.usage.Snapshot = snapshot.Size
	return snapshot.Seq, db.Restore(io.TeeReader(snapshot, progress))
}
