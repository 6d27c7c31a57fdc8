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
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/clock"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/invariants"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Log puts a database's writes in order, and keeps them.
type Log interface {
	// Commit makes b durable and passes it to DB.Apply, in the log's order.
	// After an error b has not been applied, though a restart may find it.
	Commit(b *Batch) error
	// Confirm is called before a read, and fails if that read must not run.
	Confirm() error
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
}

// A DB is a state behind a lock and a log. It is safe for concurrent use.
type DB struct {
	mu        sync.RWMutex
	state     *state.State
	listeners []*func(space int, key []byte) // see OnSortedSet
	warmer    state.Warmer

	clock      func() time.Time
	guard      *clock.Guard // nil without MaxClockJump
	loadZone   func(name string) (*period.Zone, error)
	logger     *slog.Logger
	log        Log           // nil in memory, where nothing is encoded
	level      atomic.Uint32 // the state's, for use without the lock
	closed     atomic.Bool
	unloaded   atomic.Bool // changed under the lock
	tidied     atomic.Uint64
	stop       chan struct{}
	background sync.WaitGroup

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
	db := &DB{state: state.New(), clock: o.Clock, loadZone: o.LoadZone, logger: cmp.Or(o.Logger, slog.Default()), stop: make(chan struct{})}
	if o.MaxClockJump > 0 {
		db.guard = clock.NewGuard(o.Clock, o.Monotonic, o.MaxClockJump, db.logger)
	}
	db.level.Store(uint32(db.state.Level()))
	return db
}

// NewInMemory returns an empty DB that has been started with no log, at the newest level.
func NewInMemory(o Options) *DB {
	db := New(o)
	_ = db.RaiseLevel() // only a log can fail
	db.Start(nil)
	return db
}

// Start opens the DB for use. With a nil log it is kept in memory only.
func (db *DB) Start(log Log) {
	db.log = log
	if _, replicated := log.(ClusterLog); !replicated {
		db.CheckClock(0)
	}
	db.background.Go(func() { db.every(db.keepTime) })
	db.background.Go(func() { db.every(db.Compact) })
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

// Do runs a batch. If it returns an error, no step has been observed.
func (db *DB) Do(b *Batch) error {
	if b.writes() > 0 {
		return db.commit(b)
	}
	now, err := db.beginRead()
	if err != nil {
		return err
	}
	defer db.mu.RUnlock()
	b.Time = now
	b.run(db.state)
	return nil
}

// Read calls read under the lock.
func (db *DB) Read(space int, read func(*state.Space) error) error {
	if _, err := db.beginRead(); err != nil {
		return err
	}
	defer db.mu.RUnlock()
	return read(db.state.Space(space))
}

// beginRead takes the lock for reading, and returns the time of the read. The
// state's time moves only by records, so if a deadline has passed it commits a
// tick first. Where it cannot, the read is as of the last record.
func (db *DB) beginRead() (now int64, err error) {
	if db.closed.Load() {
		return 0, fault.ErrClosed
	}
	if db.log != nil {
		if err := db.log.Confirm(); err != nil {
			return 0, err
		}
	}
	now = db.now()
	db.mu.RLock()
	if now > db.state.Now() && now >= db.state.Due() {
		db.mu.RUnlock()
		if !db.tick() {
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

// tick moves the state's time up to the clock's, and reports whether it could.
func (db *DB) tick() bool { return db.writable() && db.commit(new(Batch)) == nil }

func (db *DB) writable() bool {
	return (db.log == nil || db.log.Writable() == nil) && db.ClockStatus().Refusal == nil
}

func (db *DB) commit(b *Batch) error {
	if db.closed.Load() {
		return fault.ErrClosed
	}
	if err := db.stamp(b); err != nil {
		return err
	}
	db.refuseAboveLevel(b)
	if b.Level == wire.Level1 {
		db.keepStoredZones(b)
	}
	return db.logAndApply(b)
}

func (db *DB) logAndApply(b *Batch) error {
	if db.log != nil {
		return db.log.Commit(b)
	}
	db.Apply(b)
	return nil
}

// Apply applies batches that have been logged. It is for the Log to call.
func (db *DB) Apply(batches ...*Batch) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for i, b := range batches {
		if i%warmSteps == 0 && len(batches)-i > 1 {
			db.warmSingles(batches[i:min(i+warmSteps, len(batches))])
		}
		db.state.RaiseLevel(b.Level)
		if b.Time > 0 || b.writes() > 0 {
			db.state.SetRealTime(b.Time > 0) // a manual clock stands at the epoch
		}
		db.state.Advance(b.Time)
		b.Time = db.state.Now()
		b.run(db.state)
		if invariants.Enabled {
			if err := db.state.Check(); err != nil {
				panic(err)
			}
		}
	}
	if level := db.state.Level(); level != db.Level() {
		db.level.Store(uint32(level))
	}
}
