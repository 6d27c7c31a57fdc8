// Package core is the one way in to a database, for the Go API and the server
// alike:
//
//	Batch → stamped with the time → Log → Apply → results
//
// A write is logged first and applied second, so no reader sees what a crash
// could take back.
package core

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/clock"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Log puts a database's writes in order, and keeps them. A context ends its waits
// for other nodes, and need not end those for a disk.
type Log interface {
	// Commit makes b durable and passes it to DB.Apply, in the log's order.
	// After an error b has not been applied, though a restart may find it.
	Commit(ctx context.Context, b *Batch) error
	// Confirm is called before a read, and fails if that read must not run.
	Confirm(ctx context.Context) error
	// Writable returns the error that Commit is known to return at present.
	Writable() error
	// Close is called once, when the DB takes no new batches. It may take a
	// Snapshot, and must cope with a Commit that is under way.
	Close() error
}

// Options configure a DB.
type Options struct {
	// Clock tells the time. The default is time.Now.
	Clock func() time.Time
	// MaxClockJump, unless 0, puts a clock.Guard between Clock and the data. It is
	// the largest leap that is adopted without AcceptClock.
	MaxClockJump time.Duration
	// Logger is told of leaps of the clock and of time zones' rules. The default is slog.Default.
	Logger *slog.Logger

	// Tests replace the monotonic clock, and the machine's time zones.
	Monotonic func() time.Duration
	LoadZone  func(name string) (*period.Zone, error)
	// Builds says which work is done off the lock. Only tests change the default.
	Builds state.BuildPolicy
}

// A DB is a state behind a lock and a log. It is safe for concurrent use.
type DB struct {
	*database
	ctx context.Context // see WithContext
	_   [0]func()       // engine.DB cannot be compared
}

// A database is what a DB shares with those that WithContext makes of it.
type database struct {
	mu        sync.RWMutex
	state     *state.State
	listeners []*func(space int, key []byte) // see OnSortedSet
	warmer    state.Warmer

	clock      func() time.Time
	guard      *clock.Guard // nil without MaxClockJump
	loadZone   func(name string) (*period.Zone, error)
	logger     *slog.Logger
	log        Log // nil in memory, where nothing is encoded
	closed     atomic.Bool
	unloaded   atomic.Bool // changed under the lock
	tidied     atomic.Uint64
	stop       chan struct{}
	background sync.WaitGroup

	gate          gate // see commit.go; taken before mu
	builds        state.BuildPolicy
	policy        *state.BuildPolicy // builds once the DB has started: a replay builds in place
	buildStarted  chan struct{}      // wakes runBuilds
	overtaken     atomic.Int32       // waiters for which new builds are held back
	whileBuilding atomic.Pointer[func() (end func())]

	// These follow the state, for use without the lock.
	level    atomic.Uint32
	nextEnd  atomic.Int64
	building atomic.Bool

	zonesChecked struct { // belongs to keepTime
		state *state.State
		level wire.Level
	}
}

// New returns an empty DB at the first level, where every log begins. Until
// Start, it may only be loaded, by Restore and Apply, and have a Snapshot taken.
func New(o Options) *DB {
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.LoadZone == nil {
		o.LoadZone = period.LoadZone
	}
	shared := &database{state: state.New(), clock: o.Clock, loadZone: o.LoadZone, logger: cmp.Or(o.Logger, slog.Default()), stop: make(chan struct{})}
	db := &DB{database: shared, ctx: context.Background()}
	if o.MaxClockJump > 0 {
		db.guard = clock.NewGuard(o.Clock, o.Monotonic, o.MaxClockJump, db.logger)
	}
	db.builds, db.buildStarted = o.Builds, make(chan struct{}, 1)
	db.builds.Rows = cmp.Or(db.builds.Rows, heavyRows)
	db.publish()
	return db
}

// NewInMemory returns an empty DB that has been started with no log, at the newest level.
func NewInMemory(o Options) *DB {
	db := New(o)
	_ = db.RaiseLevel() // only a log can fail
	db.Start(nil)
	return db
}

// WithContext returns another handle on the same data. Once ctx has ended, its reads
// and writes are refused with ctx's error, and those under way stop waiting for a cluster.
func (db *DB) WithContext(ctx context.Context) *DB { return &DB{database: db.database, ctx: ctx} }

// Same reports whether two DBs are handles on the same data.
func (db *DB) Same(other *DB) bool { return db.database == other.database }

// Start opens the DB for use. With a nil log it is kept in memory only.
func (db *DB) Start(log Log) {
	db.mu.Lock()
	db.log, db.policy = log, &db.builds
	db.mu.Unlock()
	db.background.Go(db.runBuilds)
	if _, replicated := log.(ClusterLog); !replicated {
		db.CheckClock(0)
	}
	db.background.Go(func() { db.every(db.keepTime) })
}

// Log returns the log that Start was given.
func (db *DB) Log() Log { return db.log }

// Close stops the DB and closes its log. Later calls do nothing.
func (db *DB) Close() error {
	if db.closed.Swap(true) {
		return nil
	}
	close(db.stop)
	db.background.Wait()
	db.finishBuilds()
	if db.log == nil {
		return nil
	}
	return db.log.Close()
}

// OnSortedSet has ready called, under the lock, whenever a key comes to hold a
// sorted set, until stop is called. It borrows key.
func (db *DB) OnSortedSet(ready func(space int, key []byte)) (stop func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.listeners = append(db.listeners, &ready)
	db.state.OnSortedSet(db.ready)
	return func() {
		db.mu.Lock()
		defer db.mu.Unlock()
		db.listeners = slices.DeleteFunc(db.listeners, func(l *func(int, []byte)) bool { return l == &ready })
	}
}

func (db *DB) ready(space int, key []byte) {
	for _, listener := range db.listeners {
		(*listener)(space, key)
	}
}
