package core

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/invariants"
)

// Apply applies batches that have been logged. It is for the Log to call. If one of
// them needs a key that is being built, Apply waits for that without the lock.
func (db *DB) Apply(batches ...*Batch) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for i, b := range batches {
		if i%warmSteps == 0 && len(batches)-i > 1 {
			db.warmSingles(batches[i:min(i+warmSteps, len(batches))])
		}
		db.apply(b)
		if invariants.Enabled {
			if err := db.state.Check(); err != nil {
				panic(err)
			}
		}
	}
	db.publish()
}

func (db *DB) apply(b *Batch) {
	db.finishObstacles(b)
	db.state.RaiseLevel(b.Level)
	if b.Time > 0 || b.writes() > 0 {
		db.state.SetRealTime(b.Time > 0) // a manual clock stands at the epoch
	}
	db.state.SetBuildPolicy(db.policy)
	db.state.Advance(b.Time)
	db.finishObstacles(b) // of the periods that have just ended
	b.Time = db.state.Now()
	// Only a heavy step that is alone builds off the lock: whatever else is in its
	// batch, or in its operation, may need the result.
	var policy *state.BuildPolicy
	if steps := b.Steps[b.Ran:b.end()]; len(steps) == 1 && mayBeHeavy(steps) {
		policy = db.policy
	}
	db.state.SetBuildPolicy(policy)
	b.run(db.state)
}

// publish copies what is read without the lock from the state, and has its builds
// run. The caller holds the lock for writing.
func (db *DB) publish() {
	s := db.state
	if s.Level() == db.Level() && s.NextEnd() == db.nextEnd.Load() && s.Building() == db.building.Load() {
		return
	}
	db.level.Store(uint32(s.Level()))
	db.nextEnd.Store(s.NextEnd())
	db.building.Store(s.Building())
	if s.Building() {
		select {
		case db.buildStarted <- struct{}{}:
		default:
		}
	}
}
