// Package persist keeps an [engine.DB] in a directory.
//
// Every write goes to a log, and is synced to disk, before it is applied: once
// it has returned, it survives a kill and a power cut. Concurrent writes share
// one fsync. Snapshots are taken in the background as the log grows, and by the
// DB's Close; Open loads the newest and replays the log after it.
//
// If the log cannot be written, writes fail with an error of the kind
// [engine.ErrReadOnly] until the directory is opened again, and reads go on.
//
// The directory is the one that "tiebreak serve --dir" uses. The promise and
// its limits are in docs/durability.md.
package persist

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	_ "github.com/tiebreakdb/tiebreak/internal/command/script" // A log may hold scripts.
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// ErrLocked is the kind of error that Open returns for a directory that is open
// already, in this process or another.
var ErrLocked = vfs.ErrLocked

// A SyncMode says when the log is synced to disk.
type SyncMode int

const (
	// SyncAlways syncs a write before it is applied. It is the default.
	SyncAlways SyncMode = iota
	// SyncEverySecond hands a write to the operating system before it is applied,
	// and syncs once a second. A kill loses nothing; a power cut can lose the
	// writes since the last sync.
	SyncEverySecond
)

// An Option configures Open.
type Option func(*config)

type config struct {
	sync         SyncMode
	keepFormat   bool
	keepHistory  time.Duration
	clock        func() time.Time
	maxClockJump time.Duration
	logger       *slog.Logger
}

// WithSync sets when the log is synced.
func WithSync(mode SyncMode) Option { return func(c *config) { c.sync = mode } }

// WithClock sets the clock that the data sees, as [engine.WithClock] does.
func WithClock(clock func() time.Time) Option { return func(c *config) { c.clock = clock } }

// WithMaxClockJump guards the data against a wrong clock, as [engine.WithMaxClockJump]
// does. Also, if the clock is more than maxJump past the data's time when the
// directory is opened, writes get an error of the kind [engine.ErrConflict] until
// the clock is set right or [engine.DB.AcceptClock] is called.
func WithMaxClockJump(maxJump time.Duration) Option {
	return func(c *config) { c.maxClockJump = maxJump }
}

// WithLogger sets where recoveries, snapshots and failures of the disk are
// reported. The default is [slog.Default].
func WithLogger(logger *slog.Logger) Option { return func(c *config) { c.logger = logger } }

// WithKeepFormat keeps the directory in the storage format that it has, and makes
// a new one in the first format, so that the release before can still open it.
// A write that needs a newer format gets an error of the kind [engine.ErrConflict].
func WithKeepFormat() Option { return func(c *config) { c.keepFormat = true } }

// WithKeepHistory keeps the files that "tiebreak check --until" needs to reach any
// point that far back. Erased names stay on disk that much longer.
func WithKeepHistory(d time.Duration) Option { return func(c *config) { c.keepHistory = d } }

// Open returns the DB that is kept in dir, and makes dir if there is none. The
// directory is locked until the DB is closed.
//
// Unless [WithKeepFormat] is given, Open raises the directory to the newest storage
// format, which older releases cannot read.
//
// A damaged directory gets an error of the kind [engine.ErrDamaged] that names
// the file, and is left as it is.
func Open(dir string, options ...Option) (*engine.DB, error) {
	var c config
	for _, option := range options {
		option(&c)
	}
	if c.sync != SyncAlways && c.sync != SyncEverySecond {
		return nil, fault.Invalid(fmt.Sprintf("there is no sync mode %d", c.sync))
	}
	o := local.Defaults()
	o.SyncAlways, o.KeepFormat = c.sync == SyncAlways, c.keepFormat
	o.KeepHistory = c.keepHistory
	if c.logger != nil {
		o.Logger = c.logger
	}
	db := core.New(core.Options{Clock: c.clock, MaxClockJump: c.maxClockJump, Logger: o.Logger})
	if _, err := local.Open(dir, db, o); err != nil {
		return nil, err
	}
	return (*engine.DB)(db), nil
}
