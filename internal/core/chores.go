package core

import "time"

// choreInterval is how late the DB may be in acting on a deadline that no
// command has run into.
const choreInterval = 100 * time.Millisecond

// keepTime commits ticks while deadlines have passed, so that periods end and
// expired keys are freed on a database that nobody is using.
func (db *DB) keepTime() {
	ticker := time.NewTicker(choreInterval)
	defer ticker.Stop()
	for {
		select {
		case <-db.stop:
			return
		case <-ticker.C:
		}
		for db.overdue() && db.tick() {
			time.Sleep(100 * time.Microsecond) // let others have the lock
		}
	}
}

func (db *DB) overdue() bool {
	now := db.now()
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.state.Due() <= max(now, db.state.Now())
}
