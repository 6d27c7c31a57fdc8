package core

import (
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// A single is a Batch of one write, and its Observer.
type single struct {
	Batch
	steps [1]Step
	err   error
}

func (s *single) Observe(_ int, _ *state.Space, err error) { s.err = err }

var singles = sync.Pool{New: func() any { return new(single) }}

// Write runs one operation. It does not allocate.
func (db *DB) Write(space int, o op.Op) error {
	s := singles.Get().(*single)
	s.steps[0] = Step{Space: space, Op: o}
	s.Steps, s.Observer = s.steps[:], s
	err := db.Do(&s.Batch)
	if err == nil {
		err = s.err
	}
	s.steps[0].Op, s.err = nil, nil
	singles.Put(s)
	return err
}
