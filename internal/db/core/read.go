package core

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// readBatch runs a part of b that has no writes.
func (db *DB) readBatch(b *Batch) error {
	now, err := db.beginReadAfter(func(s *state.State) *state.Build { return b.obstacle(s, s.Now()) })
	if err != nil {
		return err
	}
	defer db.mu.RUnlock()
	b.Time = now
	b.run(db.state)
	return nil
}

// Read calls read under the lock, once nothing is being built. See ReadKeys.
func (db *DB) Read(space int, read func(*state.Space) error) error {
	if _, err := db.beginReadAfter((*state.State).OldestBuild); err != nil {
		return err
	}
	defer db.mu.RUnlock()
	return read(db.state.Space(space))
}

// ReadKeys is Read for a caller that looks at no value but those of the given keys,
// and so waits only for their builds. Another key that is being built is counted
// among the keys, but holds no board and has no expiry.
func (db *DB) ReadKeys(space int, read func(*state.Space) error, keys ...[]byte) error {
	if _, err := db.beginReadAfter(func(s *state.State) *state.Build { return s.Space(space).BuildAt(keys...) }); err != nil {
		return err
	}
	defer db.mu.RUnlock()
	return read(db.state.Space(space))
}

// beginReadAfter is beginRead at a moment when obstacle finds no build.
func (db *DB) beginReadAfter(obstacle func(*state.State) *state.Build) (now int64, err error) {
	w := waiter{db: db}
	defer w.leave()
	for {
		now, err = db.beginRead()
		if err != nil || !db.state.Building() {
			return now, err
		}
		build := obstacle(db.state)
		if build == nil {
			return now, nil
		}
		db.mu.RUnlock()
		w.await(build)
	}
}

// beginRead takes the lock for reading, and returns the time of the read. The
// state's time moves only by records, so if a deadline has passed it commits a
// tick first. Where it cannot, the read is as of the last record.
func (db *DB) beginRead() (now int64, err error) {
	if err := db.usable(); err != nil {
		return 0, err
	}
	if db.log != nil {
		if err := db.log.Confirm(db.ctx); err != nil {
			return 0, err
		}
	}
	now = db.now()
	db.mu.RLock()
	if now > db.state.Now() && now >= db.state.Due() {
		db.mu.RUnlock()
		if !db.tick() {
			if err := db.ctx.Err(); err != nil {
				return 0, err
			}
			now = 0
		}
		db.mu.RLock()
	}
	if db.Unloaded() {
		db.mu.RUnlock()
		return 0, errUnloaded
	}
	return max(now, db.state.Now()), nil
}
