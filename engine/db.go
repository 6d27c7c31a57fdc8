package engine

import (
	"context"
	"time"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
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

// WithMaxClockJump keeps a wrong reading of the clock from ending periods and
// expiring keys. A leap ahead of up to 25 hours is adopted at once, a longer one
// when it has lasted five minutes, and one of more than maxJump only by
// [DB.AcceptClock]. Meanwhile time goes on at its usual pace.
func WithMaxClockJump(maxJump time.Duration) Option {
	return Option{func(o *core.Options) { o.MaxClockJump = maxJump }}
}

// New returns an empty DB that is kept in memory only. Close it when done.
func New(options ...Option) *DB {
	var o core.Options
	for _, option := range options {
		option.set(&o)
	}
	return (*DB)(core.NewInMemory(o))
}

// Close stops the DB's background work and, if it is kept on disk, saves it.
// Other calls then return [ErrClosed].
func (db *DB) Close() error { return db.core().Close() }

// WithContext returns a handle on the same DB whose calls go by ctx, as do those of the
// boards, sets and batches that come from it. Once ctx has ended they return its error,
// and one that waits for other nodes of a cluster stops waiting. A write that is on its
// way by then may still take effect, and its error is also cluster.ErrUncertain.
//
// ctx does not interrupt a sync of the disk, or work on the data. The handle is cheap,
// so make one for each request. Closing it closes the DB.
func (db *DB) WithContext(ctx context.Context) *DB { return (*DB)(db.core().WithContext(ctx)) }

// AcceptClock adopts the clock's time, however far ahead it has leapt. See [WithMaxClockJump].
func (db *DB) AcceptClock() error { return db.core().AcceptClock() }

// space is the database, of a server's sixteen, that this package works in.
const space = 0

func (db *DB) write(o op.Op) error { return db.core().Write(space, o) }

// borrow returns the bytes of s, which operations and reads never change.
func borrow(s string) []byte {
	if s == "" {
		return []byte{} // nil would be an argument that is not given
	}
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

func borrowAll(names []string) [][]byte {
	all := make([][]byte, len(names))
	for i, name := range names {
		all[i] = borrow(name)
	}
	return all
}

// Erase forgets a member in every board: its rows in all periods, closed ones
// too, its hidden mark, its team, its profile and its remembered writes. It returns how many
// boards knew the member.
func (db *DB) Erase(member string) (int, error) { return db.EraseUnder("", member) }

// EraseUnder is [DB.Erase] for only the boards whose keys start with prefix.
func (db *DB) EraseUnder(prefix, member string) (int, error) {
	return db.erase(&op.Erase{Prefix: borrow(prefix), Member: borrow(member)})
}

// EraseAs is like [DB.Erase], but the member's rows, mark, team and profile stay
// under an alias. Their texts are unset, but for those of a [Group].
func (db *DB) EraseAs(member, alias string) (int, error) { return db.EraseAsUnder("", member, alias) }

// EraseAsUnder is [DB.EraseAs] for only the boards whose keys start with prefix.
func (db *DB) EraseAsUnder(prefix, member, alias string) (int, error) {
	return db.erase(&op.Erase{Prefix: borrow(prefix), Member: borrow(member), HasAlias: true, Alias: borrow(alias)})
}

func (db *DB) erase(o *op.Erase) (int, error) {
	err := db.write(o)
	return o.Boards, err
}
