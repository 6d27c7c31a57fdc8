package local

import (
	"path/filepath"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
)

// OpenHistory opens a single server's directory for going back.
func OpenHistory(dir string) (*history.History, error) { return history.Open(dir, describe) }

func describe(dir string) (history.Layout, error) {
	entries, err := listUsed(dir)
	if err != nil {
		return history.Layout{}, err
	}
	c, controlErr := readControl(dir)
	entries = slices.DeleteFunc(entries, func(e entry) bool { // a crash can leave half a header there
		return controlErr == nil && e.kind == segmentFile && e.number > c.segment && e.size <= wal.EmptySize()
	})
	layout := history.Layout{
		Snapshots: filesOf(dir, entries, snapshotFile), Segments: filesOf(dir, entries, segmentFile), Last: history.Unknown,
		Unwrap: func(r wal.Record) (uint64, []byte, error) { return r.Seq, r.Payload, nil },
		Decode: func(body []byte) ([]*core.Batch, error) {
			b, err := core.DecodeRecord(body)
			return []*core.Batch{b}, err
		},
	}
	layout.StartsEmpty = len(layout.Segments) > 0 && layout.Segments[0].Number == 0
	if controlErr != nil {
		layout.Fault = history.NewFault(filepath.Join(dir, controlName), controlErr)
		return layout, nil
	}
	layout.ID, layout.Synced, layout.Last = c.id, c.synced.Seq, c.synced.Seq
	return layout, nil
}

func filesOf(dir string, entries []entry, kind fileKind) (files []history.File) {
	for _, e := range entries {
		if e.kind == kind {
			files = append(files, history.File{Path: filepath.Join(dir, e.name), Number: e.number})
		}
	}
	return files
}
