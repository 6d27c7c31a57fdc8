package store

import (
	"errors"
	"slices"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
)

// Describe returns the layout of a node's directory, which the caller has locked.
// A record's number is its entry's index, and its body is the entry's command, if
// it has one. Decode is left to the caller.
func Describe(path string) (history.Layout, error) {
	d := &Dir{path: path}
	_, err := d.load()
	for _, s := range d.segments {
		_ = s.file.Close() // only read
	}
	layout := history.Layout{ID: d.control.id, Last: max(d.log.last(), d.control.snapshot.index), Unwrap: unwrap}
	if err != nil {
		layout.Last = history.Unknown
		if !errors.As(err, &layout.Fault) {
			return layout, err
		}
	}
	if synced, err := d.readMark(); err == nil {
		layout.Synced = synced
	}

	files, err := listFiles(path)
	named := d.control.segments
	for _, f := range files {
		file := history.File{Path: d.file(f.name), Number: f.number}
		switch {
		case f.suffix == snapshotSuffix:
			layout.Snapshots = append(layout.Snapshots, file)
		case f.suffix == segmentSuffix && (len(named) == 0 || f.number <= named[len(named)-1]): // a later one is a leftover
			layout.Segments = append(layout.Segments, file)
		}
	}
	newest := history.File{Path: d.file(snapshotName(d.control.snapshot.number)), Number: d.control.snapshot.number}
	if newest.Number > 0 && !slices.Contains(layout.Snapshots, newest) {
		layout.Snapshots = append(layout.Snapshots, newest) // so that it is found to be missing
	}
	return layout, err
}

func unwrap(record wal.Record) (index uint64, command []byte, err error) {
	var log raft.Log
	if err := parseEntry(record.Payload, &log); err != nil || log.Type != raft.LogCommand {
		return log.Index, nil, err
	}
	return log.Index, log.Data, nil
}
