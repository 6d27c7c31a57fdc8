package state

import (
	"maps"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// Freeze returns a copy of a key's value that stays as it is until r is
// released, and that can be read and searched without the lock. It needs the
// lock only for reading, and its time does not depend on the number of rows.
// Writes to other keys are not slowed.
func Freeze[T Value](r *paged.Reader, v T) T {
	frozen := fork(v)
	if epochs := v.Epochs(); epochs != nil {
		epochs.Freeze(r, frozen)
	}
	return frozen.(T)
}

// Freeze returns a Space that has only the templates and the named keys, each frozen as by the
// function Freeze. It may only be read.
func (sp *Space) Freeze(r *paged.Reader, names [][]byte) *Space {
	s := &State{epochs: new(paged.Epochs), now: sp.state.now, level: sp.state.level}
	frozen := s.Space(sp.index)
	*frozen = newSpace(s, sp.index)
	if len(sp.templates) > 0 {
		frozen.templates, s.zones = sp.templates, maps.Clone(sp.state.zones)
	}
	for _, name := range names {
		if key := sp.Find(name); key.live && frozen.value(name) == nil {
			id := frozen.keys.Add(name)
			frozen.keys.Store(id, sp.keys.Load(key.id, make([]int64, keyWords)))
			frozen.keys.SetValue(id, Freeze(r, key.Value()))
		}
	}
	return frozen
}

// forkBytes is about what the headers of a value with pages take.
const forkBytes = 256

// leaveToSnapshots freezes the value under a key for the snapshots that have
// it, and reports whether there are any. If so, the key must get another value.
// snapshots is the State's epochs.
func leaveToSnapshots(snapshots *paged.Epochs, keys *dict.Map[Value], id dict.ID) bool {
	if !snapshots.Frozen() {
		return false
	}
	born := paged.Epoch(keys.Word(id, wordBorn))
	if !snapshots.Shared(born) {
		return false
	}
	v := keys.Value(id)
	if epochs := v.Epochs(); epochs != nil {
		epochs.Inherit(snapshots, born, v)
		snapshots.Drop(born, forkBytes)
	} else {
		snapshots.Drop(born, v.Memory())
	}
	return true
}

// dropValue must precede the loss of a key's value, so that paged.Pinned counts
// what snapshots and readers still have of it.
func dropValue(snapshots *paged.Epochs, keys *dict.Map[Value], id dict.ID) {
	leaveToSnapshots(snapshots, keys, id)
	if epochs := keys.Value(id).Epochs(); epochs != nil {
		epochs.DropAll()
	}
}

// dropKeys is dropValue for all the keys of a space that is being flushed. No
// command can reach them again, so it works in the background.
func dropKeys(snapshots paged.Epochs, keys dict.Map[Value]) {
	if !paged.AnyFrozen() {
		return
	}
	go func() {
		oldest := snapshots.Now()
		for id := range dict.ID(keys.Len()) {
			dropValue(&snapshots, &keys, id)
			oldest = min(oldest, paged.Epoch(keys.Word(id, wordBorn)))
		}
		snapshots.Drop(oldest, keys.Memory())
	}()
}
