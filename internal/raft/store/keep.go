package store

import (
	"errors"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// olderKey is the key under which NODE stores an olderList, beside Raft's own
// values. The first release passes over that key, so every level can have it.
const olderKey = "OlderSnapshots"

// An olderList names the snapshots before the newest. A start needs none of them.
type olderList struct {
	snapshots []checkpoint.Older
	// cutOff says that the log does not lead from the last of them to the newest,
	// which came from the leader.
	cutOff bool
}

func (l *olderList) code(c *wire.Codec) {
	wire.List(c, &l.snapshots, func(c *wire.Codec, o *checkpoint.Older) {
		wire.Int(c, &o.Number)
		wire.Int(c, &o.Segment)
	})
	c.Bool(&l.cutOff)
}

// findKept works out which older snapshots the directory keeps. SYNCED must not
// have been written yet, since its age is the directory's.
func (d *Dir) findKept(policy checkpoint.Policy) error {
	var older olderList
	if data, _ := d.Get([]byte(olderKey)); data != nil {
		if err := wire.Parse(data, older.code); err != nil {
			return d.damaged(controlName, err)
		}
	}
	path := func(number uint64) string { return d.file(snapshotName(number)) }
	// NODE is not written again when a snapshot expires.
	present := slices.DeleteFunc(older.snapshots, func(o checkpoint.Older) bool { return checkpoint.ModTime(path(o.Number)).IsZero() })
	d.kept = policy.Resume(present, d.control.snapshot.number, path, checkpoint.ModTime(d.file(syncedName)))
	d.cutOff = older.cutOff
	return nil
}

// Expire removes the history that has grown too old, and any file that could not
// be removed earlier.
func (d *Dir) Expire() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	kept, changed := d.kept.Expire()
	if err := d.Err(); err != nil || !changed && !d.unswept {
		return err
	}
	d.kept = kept
	return d.sweep()
}

// sweep removes the files that are neither named by NODE, nor kept as history,
// nor being written. It needs d.writing.
func (d *Dir) sweep() error {
	files, err := listFiles(d.path)
	for _, f := range files {
		if !d.needs(f) {
			err = errors.Join(err, d.fs.Remove(d.file(f.name)))
		}
	}
	err = errors.Join(err, vfs.SyncDir(d.fs, d.path)) // or a power cut could bring an erased name back
	d.unswept = err != nil
	return err
}

func (d *Dir) needs(f numberedFile) bool {
	switch f.suffix {
	case segmentSuffix:
		return slices.Contains(d.control.segments, f.number) || f.number < d.control.segments[0] && d.kept.HasSegment(f.number)
	case snapshotSuffix:
		return f.number == d.control.snapshot.number || d.kept.HasSnapshot(f.number) || d.drafts[f.number]
	}
	return d.drafts[f.number]
}
