package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// damaged adds to an error the file's name and, if it is damage, the remedy.
func (d *Dir) damaged(name string, cause error) error {
	f := history.NewFault(d.file(name), cause)
	if !errors.Is(f, fault.ErrDamaged) {
		return f
	}
	return fmt.Errorf("%w; %s", f, Remedy(d.path))
}

// Remedy tells an operator what to do about a damaged directory.
func Remedy(path string) string {
	return "if the rest of the cluster is well, start this node on an empty directory, and it will fetch the data; " +
		"if not, save what is good with 'tiebreak check --dir " + path + " --salvage NEWDIR'"
}

// checkUnused makes sure that a directory without NODE has not merely lost it.
// A first start that crashed leaves at most an empty segment and one snapshot.
func (d *Dir) checkUnused() error {
	files, err := listFiles(d.path)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.number == 1 && f.suffix != segmentSuffix {
			continue
		}
		if info, err := os.Stat(d.file(f.name)); err != nil || f.name != segmentName(1) || info.Size() > wal.EmptySize() {
			return d.damaged(controlName, fs.ErrNotExist)
		}
	}
	return nil
}

// load reads NODE and the log. It returns the offset in the last segment from
// which records may not be synced.
func (d *Dir) load() (unsynced int64, err error) {
	d.control, err = readControl(d.path)
	if err != nil {
		return 0, d.damaged(controlName, err)
	}
	d.numbered = d.control.snapshot.number
	synced, err := d.readMark()
	if err != nil {
		return 0, d.damaged(syncedName, err)
	}
	firsts := d.control.segments
	for i, first := range firsts {
		must := synced
		if i+1 < len(firsts) {
			must = firsts[i+1] - 1
		}
		unsynced, err = d.loadSegment(first, must)
		if err != nil {
			return 0, d.damaged(segmentName(first), err)
		}
	}
	base, snapshot := d.control.base.index, d.control.snapshot.index
	d.log.dropThrough(base)
	if len(d.log.list) > 0 && d.log.first != base+1 || max(d.log.last(), base) < snapshot {
		return 0, d.damaged(controlName, header.Damaged("the log does not join the snapshot"))
	}
	return unsynced, nil
}

func (d *Dir) readMark() (synced uint64, err error) {
	b, err := os.ReadFile(d.file(syncedName))
	if err != nil {
		return 0, err
	}
	var id uint64
	if err = syncedFormat.Parse(b, &id, &synced); err == nil && id != d.control.id {
		err = history.ErrForeign
	}
	return synced, err
}

// loadSegment adds a segment's entries to the log. Its records up to the number
// synced must be whole, and it returns the offset that follows those.
func (d *Dir) loadSegment(first, synced uint64) (unsynced int64, err error) {
	file, err := os.Open(d.file(segmentName(first)))
	if err != nil {
		return 0, err
	}
	s := &segment{first: first, file: file}
	d.segments = append(d.segments, s)
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	if id, err := wal.Identify(file); err != nil {
		return 0, err
	} else if id != d.segmentID(first) {
		return 0, history.ErrForeign
	}
	unsynced = wal.EmptySize()
	var log raft.Log
	extent, err := wal.Scan(file, info.Size(), d.segmentID(first), first, func(r wal.Record) error {
		if err := parseEntry(r.Payload, &log); err != nil {
			return err
		}
		d.log.put(log.Index, s.locate(log.Term, r.Offset, r.Payload))
		if r.Seq <= synced {
			unsynced = r.Offset + wal.HeaderSize + int64(len(r.Payload))
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	if extent.Next <= max(synced, extent.Synced) {
		return 0, header.Damaged("record %d, at byte %d, was synced and is now bad or missing", extent.Next, extent.End)
	}
	s.end, d.record = extent.End, extent.Next-1
	return unsynced, nil
}
