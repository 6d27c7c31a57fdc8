package persist

import (
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Save writes a snapshot of db, and returns when it is on disk. Reads and writes
// go on meanwhile, so call it from a goroutine to save in the background.
//
// No write needs it to be durable. It shortens the next Open, and two in a row
// remove from the directory all that was deleted or erased before them.
func Save(db *engine.DB) error {
	s, err := diskLogOf(db)
	if err != nil {
		return err
	}
	return s.Save()
}

// A Status describes the files of a DB at one moment.
type Status struct {
	// WriteErr is why writes are refused, or nil.
	WriteErr error
	// SaveErr is why the last snapshot failed, or nil.
	SaveErr error
	// Saving says that a snapshot is being written.
	Saving bool
	// LastSave is when the newest snapshot was taken or, before the first, when
	// the directory was made.
	LastSave time.Time
	// SnapshotBytes is the size of the newest snapshot.
	SnapshotBytes int64
	// LogBytes is the size of the records in the log.
	LogBytes int64
}

// Stat returns the status of db's files.
func Stat(db *engine.DB) (Status, error) {
	s, err := diskLogOf(db)
	if err != nil {
		return Status{}, err
	}
	status := s.Status()
	return Status{
		WriteErr: status.WriteErr, SaveErr: status.SaveErr, Saving: status.Saving,
		LastSave: status.LastSave, SnapshotBytes: status.SnapshotBytes, LogBytes: status.LogBytes,
	}, nil
}

func diskLogOf(db *engine.DB) (core.DiskLog, error) {
	s, ok := (*core.DB)(db).Log().(core.DiskLog)
	if !ok {
		return nil, fault.Invalid("the database is not kept on disk: open it with persist.Open")
	}
	return s, nil
}
