// Package history reads a data directory as a line of records with snapshots
// along it, to list the records or to get the data as of one of them.
//
// It reads every snapshot and segment that is there, also the older ones that a
// start does not need, and it goes on past damage. It changes nothing. A Layout
// hides the difference between a single server's directory and a node's.
package history

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Unknown is the Last of a Layout that cannot tell where its log ends.
const Unknown = math.MaxUint64

// ErrForeign is the damage of a file whose content does not match its name.
var ErrForeign = header.Damaged("the file was renamed, or belongs to another data directory")

// A Layout describes the files of one directory.
type Layout struct {
	// ID is the directory's id, or 0 if the file that holds it is damaged.
	ID uint64
	// Snapshots and Segments are in the order in which they were written.
	Snapshots, Segments []File
	// StartsEmpty says that the log begins with record 1, on the empty state.
	StartsEmpty bool
	// Synced is the sequence number of the last record that is known to be synced, or 0.
	// Bad bytes after it are a torn tail, and no damage.
	Synced uint64
	// Last is the number of the last record that the directory is known to have had, or Unknown.
	Last uint64
	// Fault is what went wrong while the layout was worked out, or nil.
	Fault *Fault

	// Unwrap returns the number and the body of a record. A record whose number is
	// not above the one before it replaces those from that number on.
	Unwrap func(wal.Record) (number uint64, body []byte, err error)
	// Decode returns the batches in a body, which they may borrow.
	Decode func(body []byte) ([]*core.Batch, error)
	// Applied, unless nil, is called after the batches of a body have been applied.
	Applied func(db *core.DB, body []byte)
}

// A File is a snapshot or a segment, with the number that it must hold in its header.
type File struct {
	Path   string
	Number uint64
}

// A Fault says why a file cannot be used.
type Fault struct {
	Path string
	Err  error
}

// NewFault returns the Fault of a file. A missing file counts as damaged.
func NewFault(path string, cause error) *Fault {
	if errors.Is(cause, fs.ErrNotExist) {
		cause = header.Damaged("the file is missing")
	}
	return &Fault{path, cause}
}

func (f *Fault) Error() string { return f.Path + ": " + f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// A History is a directory that is locked and has been scanned.
type History struct {
	layout    Layout
	lock      io.Closer
	snapshots []snapshot // the good ones, oldest first
	runs      []run      // by rising number
	faults    []*Fault
	nextSeq   uint64 // what the scan expects next; 0 if it cannot tell
}

// A snapshot is a good one. The empty state has no file.
type snapshot struct {
	File
	Point
}

// Open locks a directory, asks describe for its layout, and verifies every file.
// Damage is no error of Open's: see Faults.
func Open(dir string, describe func(dir string) (Layout, error)) (*History, error) {
	lock, err := vfs.Lock(dir)
	if err != nil {
		return nil, err
	}
	h := &History{lock: lock}
	h.layout, err = describe(dir)
	if err == nil {
		err = h.scan()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return h, nil
}

func (h *History) scan() error {
	if f := h.layout.Fault; f != nil {
		if err := h.noteDamage(f.Path, f.Err); err != nil {
			return err
		}
	}
	if h.layout.ID == 0 {
		h.layout.ID = GuessID(h.layout.Snapshots, h.layout.Segments)
	}
	if h.layout.StartsEmpty {
		h.snapshots = []snapshot{{}}
	}
	for _, file := range h.layout.Snapshots {
		if err := h.noteDamage(file.Path, h.scanSnapshot(file)); err != nil {
			return err
		}
	}
	for _, file := range h.layout.Segments {
		if err := h.noteDamage(file.Path, h.scanSegment(file)); err != nil {
			return err
		}
	}
	return nil
}

// GuessID returns the directory's id as the newest good file has it, or 0.
func GuessID(snapshots, segments []File) uint64 {
	for _, segment := range slices.Backward(segments) {
		if file, err := os.Open(segment.Path); err == nil {
			id, err := wal.Identify(file)
			if errors.Join(err, file.Close()) == nil {
				return id.Dir
			}
		}
	}
	for _, snapshot := range slices.Backward(snapshots) {
		if r, err := snapfile.Open(snapshot.Path); err == nil {
			_ = r.Close() // only read
			return r.Dir
		}
	}
	return 0
}

func (h *History) scanSnapshot(file File) error {
	return h.readSnapshot(file, func(r *snapfile.Reader) error {
		time, err := state.SavedTime(r)
		if err == nil {
			h.snapshots = append(h.snapshots, snapshot{file, Point{r.Seq, time}})
		}
		return err
	})
}

func (h *History) readSnapshot(file File, read func(*snapfile.Reader) error) error {
	r, err := snapfile.Open(file.Path)
	if err != nil {
		return err
	}
	err = ErrForeign
	if r.Dir == h.layout.ID && r.Number == file.Number {
		err = read(r)
	}
	return errors.Join(err, r.Close())
}

// noteDamage keeps a file's first damage. It returns any other error, since a
// file that could not be read may well be good.
func (h *History) noteDamage(path string, cause error) error {
	if cause == nil {
		return nil
	}
	f := NewFault(path, cause)
	if !errors.Is(f, fault.ErrDamaged) {
		return fmt.Errorf("cannot read %w", f)
	}
	if !slices.ContainsFunc(h.faults, func(known *Fault) bool { return known.Path == f.Path }) {
		h.faults = append(h.faults, f)
	}
	return nil
}

// Faults returns the damage that has been found, one for each file.
func (h *History) Faults() []*Fault { return h.faults }

// Close releases the directory.
func (h *History) Close() error { return h.lock.Close() }
