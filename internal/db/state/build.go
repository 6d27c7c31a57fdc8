package state

import (
	"bytes"
	"container/list"
	"errors"
	"sync/atomic"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Job makes the next value of one key, in time that grows with the data.
type Job struct {
	// Rows is about how many rows Run handles.
	Rows int
	// Expiry is the key's expiry if Run succeeds.
	Expiry int64
	// NextEnd is when the new value first ends a period, or Never.
	NextEnd int64
	// Inputs holds the values of other keys that Run reads; see Freeze.
	Inputs paged.Reader

	// Run returns the new value, or nil to delete the key. It gets the old value,
	// or nil, which it may change and return. If it fails, it must have left the old
	// value as it was, and the key is then as if nothing had happened.
	//
	// Run may be called on any goroutine, without the lock, after the operation has
	// returned. So it must not use the State, or bytes that the operation borrows.
	Run func(old Value) (Value, error)
}

// A BuildPolicy lets Jobs run off the lock.
type BuildPolicy struct {
	// Rows is the size from which a Job runs off the lock.
	Rows int
	// Before, if set, is called at the start of each such Job. Tests delay them by it.
	Before func()
}

// A Build is a Job that has been started. Until it is finished it stands under
// the key in place of a value, and the caller must keep every operation and read
// that could see that key away. Afterwards the State is exactly as if the Job had
// run when it was started, so the data does not depend on when it ends.
type Build struct {
	space   *Space
	name    []byte
	version int64         // of the write that started it
	queued  *list.Element // nil once it is finished
	before  func()

	templates Templates // of the space, when it started

	job       *Job // nil once it has run
	old, next entry
	err       error
	claimed   atomic.Bool // by the goroutine that runs the Job
	ran       chan struct{}
	creates   bool // the key did not exist before the Job, and does after it
}

// An entry is what a Space stores under a name. With no value there is no key.
type entry struct {
	value           Value
	expiry, version int64
}

func entryAt(keys *dict.Map[Value], id dict.ID) entry {
	return entry{keys.Value(id), expiryOf(keys, id), keys.Word(id, wordVersion)}
}

// builds are those that a State has started and not finished.
type builds struct {
	queue   list.List // of *Build, oldest first
	nextEnd int64     // none of their values ends a period earlier
	policy  *BuildPolicy
}

// SetBuildPolicy says which of the Jobs that follow run off the lock. With nil, as
// at first, all run in place.
func (s *State) SetBuildPolicy(policy *BuildPolicy) { s.builds.policy = policy }

// Defers reports whether a Job of so many rows would run off the lock.
func (sp *Space) Defers(rows int) bool {
	policy := sp.state.builds.policy
	return policy != nil && rows >= policy.Rows
}

// Build gives the key the value that job makes, and leaves the handle stale. An
// operation returns its result unchanged, which is one of these:
//
//   - nil: the Job has run and succeeded.
//   - an error that wraps that of Job.Run.
//   - the *Build, if the Job runs off the lock. The caller must finish it.
func (k *Key) Build(job *Job) error {
	b := k.startBuild(job)
	if k.space.Defers(job.Rows) {
		b.before = k.space.state.builds.policy.Before
		return b
	}
	return b.Finish()
}

// startBuild takes the key's value and deadlines away, so that only the Job has them.
func (k *Key) startBuild(job *Job) *Build {
	s := k.space.state
	b := &Build{space: k.space, name: bytes.Clone(k.name), version: s.version, job: job, ran: make(chan struct{})}
	b.templates = k.space.templates
	if k.live {
		k.Edit()
		b.old = entryAt(&k.space.keys, k.id)
		k.unschedule()
		k.SetExpiry(Never)
	} else {
		k.add()
	}
	k.store(b)
	b.queued = s.builds.queue.PushBack(b)
	s.builds.nextEnd = min(s.builds.nextEnd, job.NextEnd)
	s.noteEnd(job.NextEnd)
	return b
}

// Run runs the Job or, if another goroutine has begun to, waits for it. It needs no lock.
func (b *Build) Run() {
	if !b.claimed.Swap(true) {
		b.run()
		close(b.ran)
	}
	<-b.ran
}

func (b *Build) run() {
	if b.before != nil {
		b.before()
	}
	value, err := b.job.Run(b.old.value)
	b.job.Inputs.Release()
	if err == nil && b.templates.discard(b.name, value) {
		value = nil
	}
	if err != nil {
		b.next, b.err = b.old, buildError{err}
	} else {
		b.next, b.creates = entry{value, b.job.Expiry, b.version}, b.old.value == nil && value != nil
		dropReplaced(b.old.value, value)
	}
	b.job, b.old = nil, entry{}
}

// dropReplaced lets paged.Pinned count what readers still have of an old value.
func dropReplaced(old, next Value) {
	if old != nil && old.Epochs() != nil && (next == nil || next.Epochs() != old.Epochs()) {
		old.Epochs().DropAll()
	}
}

// Finish puts the result under the key, unless that has been done, and returns the
// Job's error. It is a write, and holds the lock only briefly if Run has returned.
func (b *Build) Finish() error {
	if b.queued == nil {
		return b.err
	}
	b.Run()
	sp, s := b.space, b.space.state
	s.builds.queue.Remove(b.queued)
	b.queued = nil
	if !s.Building() {
		s.builds.nextEnd = Never
	}
	key := sp.Find(b.name)
	if b.next.value == nil {
		key.Delete()
		return b.err
	}
	if b.creates {
		s.created.note(sp.index, b.name, b.version)
	}
	// The key keeps its epoch, because snapshots taken meanwhile save this value.
	sp.keys.SetValue(key.id, b.next.value)
	key.announce(b.next.value)
	key.setExpiry(b.next.expiry, b.next.version)
	return b.err
}

// Building reports whether any Build is unfinished.
func (s *State) Building() bool { return s.builds.queue.Len() > 0 }

// OldestBuild returns the oldest unfinished Build, or nil.
func (s *State) OldestBuild() *Build {
	if !s.Building() {
		return nil
	}
	return s.builds.queue.Front().Value.(*Build)
}

// BuildAt returns the unfinished Build under one of the named keys, or nil.
func (sp *Space) BuildAt(names ...[]byte) *Build {
	for _, name := range names {
		if b, ok := sp.value(name).(*Build); ok {
			return b
		}
	}
	return nil
}

// BuildBefore returns a Build that must finish before the time reaches now, or nil.
func (s *State) BuildBefore(now int64) *Build {
	if now < s.builds.nextEnd {
		return nil
	}
	return s.OldestBuild()
}

// BuildWatched returns a Build that must finish before Holds can judge w, or nil.
func (s *State) BuildWatched(w Watch) *Build {
	bucket := creationBucket(w.Space, w.Key)
	for b := range s.builds.all {
		if creationBucket(b.space.index, b.name) == bucket {
			return b
		}
	}
	return nil
}

func (bs *builds) all(yield func(*Build) bool) {
	for e := bs.queue.Front(); e != nil && yield(e.Value.(*Build)); {
		e = e.Next()
	}
}

// finishBuilds waits for all Builds while it holds the lock.
func (s *State) finishBuilds() {
	for s.Building() {
		_ = s.OldestBuild().Finish() // whoever started it reports its error
	}
}

// A buildError is the error of Job.Run.
type buildError struct{ error }

func (e buildError) Unwrap() error { return e.error }

// FromBuild reports whether an operation's error says that it got as far as
// starting a Job. Beyond that, the error depends on where the Job runs.
func FromBuild(err error) bool {
	switch err.(type) { //nolint:errorlint // An operation returns these unwrapped.
	case *Build, buildError:
		return true
	}
	return false
}

func (*Build) Error() string { return "the key is still being built" }

// Type implements Value.
func (*Build) Type() string { return "none" }

// Memory implements Value.
func (*Build) Memory() int { return 0 }

// Save implements Value. A Snapshot saves the result instead.
func (*Build) Save(*wire.Encoder) { panic("state: a Build cannot be saved") }

// Epochs implements Value.
func (*Build) Epochs() *paged.Epochs { return nil }

// Check implements Value.
func (b *Build) Check() error {
	if b.queued == nil {
		return errors.New("it holds a build that is finished")
	}
	return nil
}
