package op

import (
	"cmp"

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

// boardOf estimates the board that adopts a sorted set.
func boardOf(d *boarddef.Definition, setBytes, members int64) forecastValue {
	const inSetBytes = 24 // of a member's rows, about this much is in the set already
	return forecastValue{definition: d}.plus(board.LeastMemory(d) + setBytes + members*(board.MemberMemory(d)-inSetBytes))
}

// adopted estimates the board that adopts the sorted set at a key.
func (f *Forecast) adopted(space *state.Space, name []byte, d *boarddef.Definition) forecastValue {
	v := f.value(space, name)
	if f.changed(space, name) {
		return boardOf(d, v.bytes, v.members())
	}
	return boardOf(d, v.bytes, int64(lengthAt(space, name)))
}

// putSet is put for a sorted set, which the key's template may adopt. With keepsBoard, a
// board that is under the key adopts it instead.
func (f *Forecast) putSet(space *state.Space, name []byte, size int64, keepsBoard bool) {
	v, d := forecastValue{bytes: size}, f.templateFor(space, name)
	if keepsBoard {
		d = cmp.Or(f.value(space, name).definition, d)
	}
	if d != nil {
		v = boardOf(d, size, v.members())
	}
	f.put(space, name, v)
}

// maySet reports whether a key may hold a sorted set after the operations so far.
func (f *Forecast) maySet(space *state.Space, name []byte) bool {
	if f.changed(space, name) {
		v := f.value(space, name)
		return v.bytes > 0 && v.definition == nil
	}
	set, _ := state.Read[*zset.Set](space, name)
	return set != nil
}

// adopts reports whether a template may adopt the value of one key as it comes under another.
func (f *Forecast) adopts(space *state.Space, from []byte, toSpace *state.Space, to []byte) bool {
	return f.templateFor(toSpace, to) != nil && f.maySet(space, from)
}

// move follows a value to another key. The move may fail or be skipped, so both keys
// keep the larger size.
func (f *Forecast) move(space *state.Space, from []byte, toSpace *state.Space, to []byte) {
	v, replaced := f.value(space, from), f.value(toSpace, to)
	if f.adopts(space, from, toSpace, to) {
		v = f.adopted(space, from, f.templateFor(toSpace, to))
		f.put(toSpace, to, v)
	}
	v.bytes, v.open = max(v.bytes, replaced.bytes), max(v.open, replaced.open)
	f.note(toSpace, to, v)
}
