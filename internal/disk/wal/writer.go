package wal

import (
	"errors"
	"io"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// The least and the most that Reserve writes at once.
const (
	minReserve = 4 << 10
	maxReserve = 512 << 10
)

var zeros [maxReserve]byte

// A Writer appends to a segment. Only Sync may run beside its other methods.
type Writer struct {
	id       ID
	file     vfs.File
	end      int64 // of the last record
	reserved int64 // end of the zeros
}

// Create makes a segment with no records, and syncs it but not its directory.
// level is the highest at which a record of it may be.
func Create(fsys vfs.FS, path string, id ID, level wire.Level) (*Writer, error) {
	file, err := fsys.Create(path)
	if err != nil {
		return nil, err
	}
	if _, err = file.WriteAt(format.At(level).Append(nil, id.Dir, id.Number), 0); err == nil {
		err = file.Sync()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{id: id, file: file, end: EmptySize()}, nil
}

// Reopen cuts a segment off at end, and makes what is left durable.
//
// It writes the bytes from unsynced to end again: after a failed fsync, Linux
// goes on serving pages that it will never write, and syncing alone skips them.
func Reopen(fsys vfs.FS, path string, id ID, unsynced, end int64) (*Writer, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(io.NewOffsetWriter(file, unsynced), io.NewSectionReader(file, unsynced, end-unsynced))
	if err == nil {
		err = file.Truncate(end)
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{id: id, file: file, end: end}, nil
}

// Number returns the segment's number.
func (w *Writer) Number() uint64 { return w.id.Number }

// Append numbers a run of framed records from first on, in place, and writes
// them with one call. After an error the Writer is only good for closing.
func (w *Writer) Append(records []byte, first, synced uint64) error {
	for rest, seq := records, first; len(rest) > 0; seq++ {
		le.PutUint64(rest[seqAt:], seq)
		le.PutUint64(rest[syncedAt:], synced)
		le.PutUint32(rest, w.id.checksum(rest))
		rest = rest[HeaderSize+int(le.Uint32(rest[lengthAt:])):]
	}
	if _, err := w.file.WriteAt(records, w.end); err != nil {
		return err
	}
	w.end += int64(len(records))
	return nil
}

// Reserve keeps zeros ahead of the last record. Syncing a write over them
// changes no metadata, which makes it cheaper than syncing a file that grew.
func (w *Writer) Reserve() {
	if w.end < w.reserved {
		return
	}
	// On a disk too full for the zeros, the records themselves may still fit.
	n, _ := w.file.WriteAt(zeros[:min(max(w.end, minReserve), maxReserve)], w.end)
	w.reserved = w.end + int64(n)
}

// Sync makes every record that was appended before the call durable.
func (w *Writer) Sync() error { return w.file.Sync() }

// Close drops what follows the last record, and closes the file without syncing it.
func (w *Writer) Close() error { return errors.Join(w.file.Truncate(w.end), w.file.Close()) }
