package core

import (
	"io"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Snapshot is the data of one instant, which can be read at leisure while
// writes go on. Until it is released, they copy each page that they change.
type Snapshot struct {
	frozen *state.Snapshot
	thaw   sync.Once
}

// Snapshot takes a Snapshot of what has been applied, in constant time.
func (db *DB) Snapshot() *Snapshot {
	db.mu.Lock()
	defer db.mu.Unlock()
	return &Snapshot{frozen: db.state.Freeze()}
}

// ReadSnapshot is Snapshot for a client: it is as recent as a read, and is refused
// when a read would be.
func (db *DB) ReadSnapshot() (*Snapshot, error) {
	if _, err := db.beginRead(); err != nil {
		return nil, err
	}
	db.mu.RUnlock()
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.Unloaded() {
		return nil, errUnloaded
	}
	return &Snapshot{frozen: db.state.Freeze()}, nil
}

// Level returns the level at which Save writes.
func (s *Snapshot) Level() wire.Level { return s.frozen.Level() }

// Space returns one of the spaces, for reading until Release.
func (s *Snapshot) Space(i int) state.SnapshotSpace { return s.frozen.Space(i) }

// Save streams the data to w.
func (s *Snapshot) Save(w io.Writer) error { return s.frozen.Save(w) }

// Release ends the use of the Snapshot. Later calls do nothing.
func (s *Snapshot) Release() { s.thaw.Do(s.frozen.Thaw) }

// Unload drops the data, so that its memory can serve the Restore that follows.
// Reads are refused until that has succeeded.
func (db *DB) Unload() {
	db.finishBuilds()
	db.mu.Lock()
	defer db.mu.Unlock()
	db.state = state.New()
	db.unloaded.Store(true)
}

// Unloaded reports whether the DB is between Unload and Restore.
func (db *DB) Unloaded() bool { return db.unloaded.Load() }

// Restore replaces the data with what Snapshot.Save wrote, which it reads to
// the end of r. After an error the data is unchanged.
func (db *DB) Restore(r io.Reader) error {
	db.finishBuilds()
	loaded, err := state.Load(r)
	if err != nil {
		return err
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	loaded.OnSortedSet(db.ready)
	db.state = loaded
	db.unloaded.Store(false)
	db.publish()
	return nil
}
