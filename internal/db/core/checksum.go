package core

import "github.com/tiebreakdb/tiebreak/internal/db/state"

// Checksum returns the checksum of what has been applied.
func (db *DB) Checksum() state.Checksum {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.state.Checksum()
}

// AddToChecksum takes into the checksum the bytes of the records that were just
// applied, and returns the new checksum. Apply takes in only their outcomes, since
// in memory nothing is encoded.
func (db *DB) AddToChecksum(records []byte) state.Checksum {
	digest := state.Digest(records)
	db.mu.Lock()
	defer db.mu.Unlock()
	db.state.SetChecksum(db.state.Checksum().With(digest))
	return db.state.Checksum()
}
