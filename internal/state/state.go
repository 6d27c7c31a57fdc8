// Package state is the data of a database: sixteen spaces of keys, and the time.
//
// It has no lock, no clock and no I/O. Time is an input, and what a State
// stores depends on nothing but the calls made to it, so that a replay and a
// replica come to the same data.
package state

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/paged"
)

// Spaces is the number of spaces, which Redis calls databases.
const Spaces = 16

// Never is later than any deadline.
const Never = math.MaxInt64

// freeLimit is how many expired keys of a space one Advance frees, so that a
// million keys that expire together hold nobody up.
const freeLimit = 128

// A State is all the data of a database.
type State struct {
	spaces [Spaces]Space
	pages  *paged.Clock
	now    int64

	// version counts writes. Each key holds the count at its last change.
	version int64
	created creations

	due   int64 // no deadline is earlier
	ready func(space int, key []byte)
}

// New returns an empty State, whose time is the Unix epoch.
func New() *State {
	s := &State{pages: new(paged.Clock), due: Never}
	s.created = newCreations(s.pages)
	for i := range s.spaces {
		s.spaces[i] = newSpace(s, i)
	}
	return s
}

// Space returns space i.
func (s *State) Space(i int) *Space { return &s.spaces[i] }

// Now returns the State's time, in Unix milliseconds.
func (s *State) Now() int64 { return s.now }

// Due returns a time before which the data does not change by itself.
func (s *State) Due() int64 { return s.due }

// Begin starts a write. Its changes are newer than any Watch taken so far.
func (s *State) Begin() { s.version++ }

// OnSortedSet has ready called whenever a key comes to hold a sorted set.
func (s *State) OnSortedSet(ready func(space int, key []byte)) { s.ready = ready }

// Advance moves the time forward to now, and acts on the deadlines passed.
func (s *State) Advance(now int64) {
	s.now = max(s.now, now)
	if s.now < s.due {
		return
	}
	s.Begin()
	due := int64(Never)
	for i := range s.spaces {
		space := &s.spaces[i]
		space.freeExpired()
		due = min(due, space.expiries.next())
	}
	s.due = due
}
