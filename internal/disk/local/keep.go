package local

import (
	"errors"
	"path/filepath"

	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
)

// findKept works out which older snapshots a directory keeps, from its files.
// CONTROL must not have been written yet, since its age is the directory's.
func findKept(policy checkpoint.Policy, dir string, entries []entry, report *Report) checkpoint.Kept {
	var older []checkpoint.Older
	for _, e := range entries { // the log's files come first, and so snapshot 0
		isSnapshot := e.kind == snapshotFile || e.name == segmentName(0)
		if isSnapshot && e.number <= report.control.spare {
			older = append(older, checkpoint.Older{Number: e.number, Segment: e.number})
		}
	}
	path := func(number uint64) string { return filepath.Join(dir, snapshotName(number)) }
	return policy.Resume(older, report.base, path, checkpoint.ModTime(filepath.Join(dir, controlName)))
}

// expire removes the history that has grown too old.
func (d *directory) expire() error {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	kept, changed := d.kept.Expire()
	if !changed && !d.unswept {
		return nil
	}
	d.kept = kept
	return d.sweep(d.current().spare) // a snapshot may be making newer files
}

// sweep removes the files with a number below a limit that are neither named by
// CONTROL nor kept as history. It needs d.sweeping.
func (d *directory) sweep(limit uint64) error {
	entries, err := list(d.path)
	c, changed := d.current(), d.unswept
	for _, e := range entries {
		isHistory := e.number < c.spare &&
			(e.kind == snapshotFile && d.kept.HasSnapshot(e.number) || e.kind == segmentFile && d.kept.HasSegment(e.number))
		if e.number < limit && !c.names(e) && !isHistory {
			err, changed = errors.Join(err, d.fs.Remove(filepath.Join(d.path, e.name))), true
		}
	}
	if changed { // or a power cut could bring an erased name back
		err = errors.Join(err, vfs.SyncDir(d.fs, d.path))
	}
	d.unswept = err != nil
	return err
}
