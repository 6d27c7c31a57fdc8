package core

import (
	"github.com/tiebreakdb/tiebreak/internal/db/clock"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// now returns the time with which to stamp a batch, in Unix milliseconds.
func (db *DB) now() int64 {
	if db.guard != nil {
		return min(db.guard.Now(), period.MaxTime)
	}
	return min(db.clock().UnixMilli(), period.MaxTime)
}

// stamp gives a batch that is about to be logged its time.
func (db *DB) stamp(b *Batch) error {
	// A node has not checked its clock until it is ready to take writes.
	if node, ok := db.log.(ClusterLog); ok {
		if err := node.AwaitLead(db.ctx); err != nil {
			return err
		}
	}
	b.Time = db.now()
	return db.ClockStatus().Refusal
}

// Now returns the time that a write would have now, in Unix milliseconds.
func (db *DB) Now() int64 { return max(db.now(), db.dataTime()) }

func (db *DB) dataTime() int64 {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.state.Now()
}

// ClockStatus says whether a leap of the clock is held back.
func (db *DB) ClockStatus() clock.Status { return db.guard.Status() }

// CheckClock compares the clock with the data's time. It must be called between
// loading the data and taking writes: Start does so, and a node that comes to
// lead does so again. majority, unless 0, is the time that a majority of the
// node's cluster has reached.
func (db *DB) CheckClock(majority int64) {
	if db.guard == nil {
		return
	}
	db.mu.RLock()
	dataTime, isReal := db.state.Now(), db.state.HasRealTime()
	db.mu.RUnlock()
	if majority != 0 {
		db.guard.Compare(max(majority, dataTime))
	}
	db.guard.Reached(dataTime)
	if isReal {
		db.guard.CheckStart(dataTime)
	}
}

// AcceptClock adopts the clock's time, however far it has leapt, and logs it, so
// that other nodes and later starts go by it too.
func (db *DB) AcceptClock() error {
	if db.log != nil {
		if err := db.log.Writable(); err != nil {
			return err
		}
	}
	if db.guard != nil {
		db.guard.Accept()
	}
	return db.commitTime()
}
