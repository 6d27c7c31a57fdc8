package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// storeSet runs a job that gives a key the sorted set that result returns. Unless adopter is
// nil, that new board adopts the set and takes its place. An empty set deletes the key,
// unless that would lose a board's definition.
func storeSet(key *state.Key, adopter *board.Board, job *state.Job, result func() *zset.Set) error {
	job.NextEnd = state.Never
	if adopter != nil {
		job.NextEnd = adopter.NextEnd()
	}
	job.Run = func(old state.Value) (state.Value, error) {
		set := result()
		_, wasBoard := old.(*board.Board)
		switch {
		case set.Len() == 0 && !wasBoard:
			return nil, nil
		case adopter == nil:
			return set, nil
		}
		return adopter, adopter.Adopt(set)
	}
	return key.Build(job)
}

// adopterOf returns the board that must adopt v if v is to come under a key, and v as a
// sorted set. The board is nil if v is no sorted set, or if the key has no template.
func adopterOf(v state.Value, space *state.Space, name []byte) (*board.Board, *zset.Set) {
	set, isSet := v.(*zset.Set)
	if !isSet {
		return nil, nil
	}
	return space.NewBoard(name), set
}

// moveValue puts a key's value and expiry under another key, and deletes the first.
func moveValue(from *state.Key, toSpace *state.Space, toName []byte) error {
	expiry := from.Expiry()
	adopter, set := adopterOf(from.Value(), toSpace, toName)
	var value state.Value
	switch {
	case adopter == nil:
		value = from.Take()
	case adopter.Definition().AdoptsAnySet():
		job := &state.Job{Rows: set.Len(), Expiry: expiry}
		set = state.Freeze(&job.Inputs, set)
		from.Delete()
		return storeSet(new(toSpace.Find(toName)), adopter, job, func() *zset.Set { return set })
	default:
		// A Job that failed could not give the first key back, so this one runs in place.
		if err := adopter.Adopt(set); err != nil {
			return err
		}
		value = adopter
		from.Delete()
	}
	to := toSpace.Find(toName) // only now, since a deletion makes handles stale
	to.Replace(value, expiry)
	return nil
}

// adoptedSize estimates the bytes of the board that adopts a sorted set. Each member gains
// a word for each field, in each kind of period.
func adoptedSize(d *boarddef.Definition, setBytes, members int64) int64 {
	const wordBytes = 8
	return (setBytes + members*wordBytes*int64(len(d.Fields))) * int64(len(d.Periods))
}

// putSet is put for a sorted set, which the key's template may adopt. With keepsBoard, a
// board that is under the key adopts it instead.
func (f *Forecast) putSet(space *state.Space, name []byte, size int64, keepsBoard bool) {
	const leastMemberBytes = 32
	var d *boarddef.Definition
	if b, _ := state.Read[*board.Board](space, name); b != nil && keepsBoard {
		d = b.Definition()
	} else if t := space.Templates().For(name); t != nil {
		d = t.Definition
	}
	if d != nil {
		size = adoptedSize(d, size, size/leastMemberBytes)
	}
	f.put(space, name, size)
}

// adopts reports whether a template may adopt the value of one key as it comes under another.
func (f *Forecast) adopts(space *state.Space, from []byte, toSpace *state.Space, to []byte) bool {
	set, _ := state.Read[*zset.Set](space, from)
	return (set != nil || f.changed(space, from)) && toSpace.Templates().For(to) != nil
}

// move follows a value to another key. The move may fail or be skipped, so both keys
// keep the larger size.
func (f *Forecast) move(space *state.Space, from []byte, toSpace *state.Space, to []byte) {
	size, replaced := f.size(space, from), f.size(toSpace, to)
	if f.adopts(space, from, toSpace, to) {
		f.putSet(toSpace, to, size, false)
		size = f.size(toSpace, to)
	}
	f.note(toSpace, to, max(size, replaced))
}
