package checkpoint

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Store is a log and its snapshots, as a Saver needs them. The Saver calls
// Usage and Err under its own lock, so they must not call it back.
type Store struct {
	// Usage measures the files, without I/O.
	Usage func() Usage
	// Err returns why no snapshot can be taken any more, or nil.
	Err func() error
	// HasUnsaved reports whether the data has a write that the newest snapshot lacks.
	HasUnsaved func() bool
	// Save writes one snapshot. The Saver never makes two calls at once.
	Save func() error
}

// A Saver takes a Store's snapshots, one at a time. It is safe for concurrent use.
type Saver struct {
	policy Policy
	store  Store
	logger *slog.Logger

	running   atomic.Pointer[attempt] // nil between snapshots; changed under mu
	stopped   atomic.Bool             // changed under mu
	savedLast atomic.Bool             // the newest snapshot is SaveLast's

	// These times are on the monotonic clock. If they followed the system clock, a
	// leap could start snapshots that push the older ones off the disk.
	mu       sync.Mutex
	savedAt  time.Time // when the last good snapshot began
	failedAt time.Time
	err      error // of the last attempt
}

// An attempt is one try at a snapshot.
type attempt struct {
	done chan struct{}
	err  error // set before done is closed
}

// NewSaver returns the Saver of a store whose newest snapshot was taken at savedAt.
func NewSaver(policy Policy, store Store, savedAt time.Time, logger *slog.Logger) *Saver {
	age := max(0, time.Since(savedAt))
	return &Saver{policy: policy, store: store, logger: logger, savedAt: time.Now().Add(-age)}
}

// Save returns once a snapshot that began after the call has ended.
func (s *Saver) Save() error {
	s.Wait() // a snapshot that is under way may lack the caller's writes
	a, _, err := s.start()
	if err != nil {
		return err
	}
	<-a.done
	return a.err
}

// SaveLast takes the snapshot of a clean stop, and may be called both before and
// after Stop. Each snapshot pushes an older one off the disk, so a stop takes one
// at most, and none if there is nothing to save. The log has any later writes.
func (s *Saver) SaveLast() error {
	s.Wait()
	if s.savedLast.Load() || !s.store.HasUnsaved() {
		return nil
	}
	if s.stopped.Load() {
		return s.store.Save()
	}
	err := s.Save()
	s.savedLast.Store(err == nil)
	return err
}

// SaveInBackground starts a snapshot, or returns core.ErrSaving.
func (s *Saver) SaveInBackground() error {
	_, isNew, err := s.start()
	if err == nil && !isNew {
		return core.ErrSaving
	}
	return err
}

// SaveIfDue starts a snapshot if the log is long or old. It is cheap enough to
// follow every write, and must be called now and then while there are none.
func (s *Saver) SaveIfDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil && time.Since(s.failedAt) < s.policy.RetryAfter {
		return
	}
	if s.policy.isDue(s.store.Usage(), time.Since(s.savedAt)) {
		_, _, _ = s.startLocked() // a store that has failed says so itself
	}
}

// start returns the attempt that is under way, or else begins a new one.
func (s *Saver) start() (a *attempt, isNew bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.startLocked()
}

func (s *Saver) startLocked() (a *attempt, isNew bool, err error) {
	if err := s.store.Err(); err != nil {
		return nil, false, err
	}
	if s.stopped.Load() {
		return nil, false, fault.ErrClosed
	}
	if a := s.running.Load(); a != nil {
		return a, false, nil
	}
	a = &attempt{done: make(chan struct{})}
	s.running.Store(a)
	s.savedLast.Store(false)
	go s.run(a)
	return a, true, nil
}

func (s *Saver) run(a *attempt) {
	defer close(a.done)
	began := time.Now()
	a.err = s.store.Save()
	if a.err != nil && !s.stopped.Load() {
		s.logger.Error("the snapshot failed, so the log goes on growing", "cause", a.err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running.Store(nil)
	s.err = a.err
	if a.err == nil {
		s.savedAt = began
	} else {
		s.failedAt = time.Now()
	}
}

// Backlog returns nil if writes may go on. If they have outrun the snapshot that
// is under way, it returns a channel that is closed when that snapshot ends.
func (s *Saver) Backlog() <-chan struct{} {
	a := s.running.Load()
	if a == nil || !s.policy.isFull(s.store.Usage()) {
		return nil
	}
	return a.done
}

// Wait waits for the snapshot that is under way, if there is one.
func (s *Saver) Wait() {
	if a := s.running.Load(); a != nil {
		<-a.done
	}
}

// Stop waits for the snapshot that is under way, and refuses all others but SaveLast's.
func (s *Saver) Stop() {
	s.mu.Lock()
	s.stopped.Store(true)
	s.mu.Unlock()
	s.Wait()
}

// Status reports whether a snapshot is under way, and why the last one failed.
func (s *Saver) Status() (saving bool, lastErr error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running.Load() != nil, s.err
}
