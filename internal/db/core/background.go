package core

import (
	"time"
)

// checkInterval is how late the DB may be in acting on a deadline that no
// command has run into.
const checkInterval = 100 * time.Millisecond

// every repeats a task until the DB is closed.
func (db *DB) every(task func()) {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-db.stop:
			return
		case <-ticker.C:
			task()
		}
	}
}

// Tidied counts the steps that the DB has taken by itself, each of which may
// have left memory to give back.
func (db *DB) Tidied() uint64 { return db.tidied.Load() }

// keepTime commits ticks while deadlines have passed, so that periods end and
// expired keys are freed on a database that nobody is using.
func (db *DB) keepTime() {
	if db.guard != nil {
		db.guard.Reached(db.dataTime())
	}
	db.updateZones()
	for db.overdue() && db.tick() {
		db.tidied.Add(1)
		yieldLock()
	}
}

func (db *DB) overdue() bool {
	now := db.now()
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.state.NextWork() <= max(now, db.state.Now())
}
