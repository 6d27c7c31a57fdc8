package local

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Create makes a data directory that holds the state that save writes, at
// its level. It refuses a directory that has data. If save fails, no file is left behind.
func Create(fsys vfs.FS, dir string, save func(io.Writer) error) (err error) {
	lock, entries, err := acquire(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	c := newControl(1, wire.Level1)
	for _, e := range entries {
		// A Create that was killed leaves this file, which the next one replaces.
		if e.kind != tempFile || e.number != c.snapshot {
			return fmt.Errorf("%s already holds Tiebreak data (%s): name a new directory", dir, e.name)
		}
	}
	manifest := snapfile.Manifest{Dir: c.id, Number: c.snapshot}
	var state header.StateWriter
	_, err = snapfile.Write(fsys, filepath.Join(dir, snapshotName(c.snapshot)), manifest, func(w io.Writer) error {
		state.Writer = w
		return save(&state)
	})
	if err != nil {
		return err
	}
	c.level = state.Level()
	return initialize(fsys, dir, c)
}

// acquire makes a directory if need be, locks it and lists it.
func acquire(dir string) (io.Closer, []entry, error) {
	lock, err := vfs.MakeAndLock(dir)
	if err != nil {
		return nil, nil, err
	}
	entries, err := list(dir)
	if err = errors.Join(err, refuseNode(dir)); err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return lock, entries, nil
}

func newControl(snapshot uint64, level wire.Level) control {
	return control{
		level: level, id: rand.Uint64(), spare: snapshot, snapshot: snapshot, segment: snapshot,
		savedAt: unixMilli(time.Now()), synced: position{Segment: snapshot},
	}
}

// initialize writes a directory's first segment, and then its CONTROL.
func initialize(fsys vfs.FS, dir string, c control) error {
	segment, err := createSegment(fsys, dir, wal.ID{Dir: c.id, Number: c.segment}, c.level)
	if err != nil {
		return err
	}
	if err := segment.Close(); err != nil {
		return err
	}
	return vfs.Publish(fsys, filepath.Join(dir, controlTemp), filepath.Join(dir, controlName), func(file vfs.File) error {
		_, err := file.WriteAt(c.append(nil), 0)
		return err
	})
}

func createSegment(fsys vfs.FS, dir string, id wal.ID, level wire.Level) (*wal.Writer, error) {
	segment, err := wal.Create(fsys, filepath.Join(dir, segmentName(id.Number)), id, level)
	if err != nil {
		return nil, err
	}
	if err := vfs.SyncDir(fsys, dir); err != nil {
		return nil, errors.Join(err, segment.Close())
	}
	return segment, nil
}
