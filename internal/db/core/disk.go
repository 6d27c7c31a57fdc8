package core

import (
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// ErrSaving refuses a background snapshot while another is under way. It reads
// as Redis's error does.
var ErrSaving = fault.New(fault.ErrConflict, "Background save already in progress")

// A DiskLog is a Log that keeps files. The interface lets the server ask for
// snapshots without linking the code that writes them.
type DiskLog interface {
	// Save returns once a snapshot that holds every earlier write is on disk.
	// Reads and writes go on meanwhile. Do not call it under the DB's lock.
	Save() error
	// SaveLast is Save for a clean stop. It takes no snapshot if the newest has every
	// write, and after one that it has taken, Close takes no other.
	SaveLast() error
	// SaveInBackground starts a snapshot, or returns ErrSaving.
	SaveInBackground() error
	// Status does no I/O, and may be called under the DB's lock.
	Status() DiskStatus
}

// DiskStatus describes the files of a DB at one moment.
type DiskStatus struct {
	Dir           string
	SyncAlways    bool          // false: the log is synced once a second
	WriteErr      error         // why writes are refused; nil while they are taken
	Saving        bool          // a snapshot is being written
	LastSave      time.Time     // when the newest snapshot was taken or, with none, the directory made
	SaveErr       error         // why the last snapshot failed; nil if it did not
	Unsaved       uint64        // records logged since the newest snapshot
	SnapshotBytes int64         // of the newest snapshot
	LogBytes      int64         // of all segments
	Syncs         uint64        // fsyncs of the log since the start
	SyncTime      time.Duration // spent in them
}
