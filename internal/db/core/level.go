package core

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A LevelHolder is a Log that may keep its DB below the newest level.
type LevelHolder interface {
	// WhyLevelHeld returns the end of the error that refuses a write for its level:
	// what holds the level, and what the user can do about that. It does no I/O.
	WhyLevelHeld() string
}

// Level returns the level of what has been applied. It takes no lock.
func (db *DB) Level() wire.Level { return wire.Level(db.level.Load()) }

// RaiseLevel moves the DB up to wire.Newest, by an empty record at that level.
// Older releases cannot read that record, or any after it.
//
// Before Start nothing is logged, and nothing needs to be: the next record is at
// the new level, and so raises it at the same point of a replay.
func (db *DB) RaiseLevel() error {
	if db.Level() == wire.Newest {
		return nil
	}
	// The batch has no time, so that it changes nothing else.
	b := &Batch{Level: wire.Newest}
	if db.log != nil {
		return db.log.Commit(db.ctx, b)
	}
	db.Apply(b)
	return nil
}

// refuseAboveLevel fixes the level at which b is logged, and refuses the writes
// that cannot be stored at it. The level only rises, so the rest stay storable.
func (db *DB) refuseAboveLevel(b *Batch) {
	b.Level = db.Level()
	if b.Level == wire.Newest {
		return
	}
	for i := range b.Steps {
		if step := &b.Steps[i]; step.writes() && !op.Fits(step.Op, b.Level) {
			step.Refused = db.LevelError()
		}
	}
}

// LevelError returns the error for a request that needs a higher level than the DB's.
func (db *DB) LevelError() error {
	message := fmt.Sprintf("this needs a newer storage format than the data's, which is %d", db.Level())
	if holder, ok := db.log.(LevelHolder); ok {
		message += ": " + holder.WhyLevelHeld()
	}
	return fault.New(fault.ErrConflict, message)
}
