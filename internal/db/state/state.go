// Package state is the data of a database: sixteen spaces of keys, and the time.
//
// It has no lock, no clock and no I/O. Time is an input, and what a State
// stores depends on nothing but the calls made to it, so that a replay and a
// replica come to the same data. That holds too for work that its owner lets
// run off the lock: see Build.
package state

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Spaces is the number of spaces, which Redis calls databases.
const Spaces = 16

// Never is later than any deadline.
const Never = math.MaxInt64

// freeLimit is how many expired keys, and remembered writes, one Advance frees
// in a space, so that a million that expire together hold nobody up.
const freeLimit = 128

// A State is all the data of a database.
type State struct {
	spaces   [Spaces]Space
	epochs   *paged.Epochs
	level    wire.Level
	now      int64
	realTime bool // see HasRealTime

	// version counts writes. Each key holds the count at its last change.
	version int64
	created creations

	checksum    Checksum
	scriptBytes int64

	builds  builds
	expired int64 // see Expired

	nextEnd int64 // no period ends earlier
	due     int64 // no expiry or end of a period is earlier
	tidyAt  int64 // no remembered write can be freed earlier

	zones map[string]*period.Zone
	ready func(space int, key []byte)
}

// New returns an empty State, as every log begins: at the first level, and with
// the Unix epoch for its time.
func New() *State {
	s := &State{epochs: new(paged.Epochs), level: wire.Level1, nextEnd: Never, due: Never, tidyAt: Never, zones: map[string]*period.Zone{}}
	s.builds.nextEnd = Never
	s.created = newCreations(s.epochs)
	for i := range s.spaces {
		s.spaces[i] = newSpace(s, i)
	}
	return s
}

// Space returns space i.
func (s *State) Space(i int) *Space { return &s.spaces[i] }

// Now returns the State's time, in Unix milliseconds.
func (s *State) Now() int64 { return s.now }

// HasRealTime reports whether the last write is known to have had its time from a
// real clock, and not from a manual one. The first level does not store that.
func (s *State) HasRealTime() bool { return s.realTime }

// SetRealTime notes what kind of clock has stamped a write.
func (s *State) SetRealTime(isReal bool) { s.realTime = isReal && s.level >= wire.Level2 }

// Level returns the level at which the State is saved, and whose rules it follows.
func (s *State) Level() wire.Level { return s.level }

// RaiseLevel moves the State up to a level, if it is below it.
func (s *State) RaiseLevel(level wire.Level) { s.level = max(s.level, level) }

// Due returns a time before which the data does not change by itself.
func (s *State) Due() int64 { return s.due }

// NextEnd returns a time before which no period ends.
func (s *State) NextEnd() int64 { return s.nextEnd }

func (s *State) noteEnd(at int64) { s.nextEnd, s.due = min(s.nextEnd, at), min(s.due, at) }

// NextWork returns a time before which Advance has nothing to do.
func (s *State) NextWork() int64 { return min(s.due, s.tidyAt) }

// Begin starts a write. Its changes are newer than any Watch taken so far.
func (s *State) Begin() { s.version++ }

// OnSortedSet has ready called whenever a key comes to hold something to pop.
func (s *State) OnSortedSet(ready func(space int, key []byte)) { s.ready = ready }

// Expired returns how many expired keys have been freed since the State was made.
// It is a statistic of this process, and is not saved.
func (s *State) Expired() int64 { return s.expired }

// Advance moves the time forward to now, and acts on the deadlines passed.
func (s *State) Advance(now int64) {
	s.now = max(s.now, now)
	if s.now < s.NextWork() {
		return
	}
	if s.now >= s.builds.nextEnd {
		s.finishBuilds()
	}
	for i := range s.spaces {
		s.spaces[i].freeExpired()
		s.spaces[i].endPeriods()
		s.spaces[i].tidyBoards()
	}
	s.nextEnd, s.due, s.tidyAt = s.builds.nextEnd, s.builds.nextEnd, Never
	for i := range s.spaces {
		space := &s.spaces[i]
		s.noteEnd(space.schedule.ends.next())
		space.noteTemplatesEnd()
		s.due = min(s.due, space.expiries.next())
		s.tidyAt = min(s.tidyAt, space.schedule.tidying.next())
	}
}
