package engine

import (
	"time"

	"github.com/tiebreakdb/tiebreak/internal/core"
)

// A DB is a set of keys, each of which holds a board or a sorted set. It is
// safe for concurrent use. Make one with [New], or with persist.Open to keep
// it on disk.
type DB core.DB

func (db *DB) core() *core.DB { return (*core.DB)(db) }

// An Option configures [New].
type Option struct{ set func(*core.Options) }

// WithClock has the DB take the time from now instead of [time.Now], for
// instance to test the end of a season. now is called from several goroutines.
// The time that the data sees never runs backwards, whatever now returns.
func WithClock(now func() time.Time) Option {
	return Option{func(o *core.Options) { o.Clock = now }}
}

// New returns an empty DB that is kept in memory only. Close it when done.
func New(options ...Option) *DB {
	var o core.Options
	for _, option := range options {
		option.set(&o)
	}
	db := core.New(o)
	db.Start(nil)
	return (*DB)(db)
}

// Close stops the DB's background work and, if it is kept on disk, saves it.
// Other calls then return [ErrClosed].
func (db *DB) Close() error { return db.core().Close() }
