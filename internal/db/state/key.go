package state

import (
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A Key is a handle on one key of a Space, which may not exist. Deleting any
// other key of the Space makes the handle stale.
type Key struct {
	space  *Space
	name   []byte
	id     dict.ID
	stored bool // it has a row, id
	live   bool // and has not expired

	hadRows bool // its board is known to have had ranked rows before this write
}

// Name returns the key's name.
func (k *Key) Name() []byte { return k.name }

// Exists reports whether the key holds a value.
func (k *Key) Exists() bool { return k.live }

// Value returns the key's value for reading, or nil.
func (k *Key) Value() Value {
	if !k.live {
		return nil
	}
	return k.space.keys.Value(k.id)
}

// Edit returns the key's value for writing, or nil. A caller that does change
// it must call Changed.
func (k *Key) Edit() Value {
	if k.live && leaveToSnapshots(k.space.state.epochs, &k.space.keys, k.id) {
		k.store(fork(k.Value()))
	}
	return k.Value()
}

// As returns v as a T, which is the zero T if v is nil. For a value of another
// type it returns fault.ErrWrongType.
func As[T Value](v Value) (T, error) {
	t, ok := v.(T)
	if !ok && v != nil {
		return t, fault.ErrWrongType
	}
	return t, nil
}

// Read returns the value of the named key, as As does.
func Read[T Value](space *Space, name []byte) (T, error) { return As[T](space.value(name)) }

// Changed records a change to the key, which exists, for those who watch it.
func (k *Key) Changed() { k.space.keys.SetWord(k.id, wordVersion, k.space.state.version) }

func (k *Key) store(v Value) {
	k.space.keys.SetValue(k.id, v)
	k.space.keys.SetWord(k.id, wordBorn, int64(k.space.state.epochs.Now()))
}

// Put makes v the key's value, and is a change. A key that exists keeps its
// expiry. v is new, or comes from Edit or Take.
func (k *Key) Put(v Value) {
	sp := k.space
	if !k.live {
		k.add()
		sp.state.created.note(sp.index, k.name, sp.state.version)
	} else if epochs := v.Epochs(); epochs == nil || epochs != k.Value().Epochs() {
		dropValue(sp.state.epochs, &sp.keys, k.id)
	}
	k.unschedule()
	k.store(v)
	k.Changed()
	k.announce(v)
}

// Replace gives the key a value, as Put does, and an expiry. It deletes the key instead if
// its template discards that value.
func (k *Key) Replace(v Value, expiry int64) {
	if k.space.templates.discard(k.name, v) {
		k.Delete()
		return
	}
	k.Put(v)
	k.SetExpiry(expiry)
}

// add gives a key that does not exist a row, which then needs a value.
func (k *Key) add() {
	k.Delete()
	k.id, k.stored, k.live = k.space.keys.Add(k.name), true, true
}

// announce tells the schedule, and those who wait for a sorted set, of a new value.
func (k *Key) announce(v Value) {
	sp := k.space
	if b, ok := v.(*board.Board); ok {
		sp.schedule.keys.set(k.name, 0)
		k.Schedule(b)
	}
	k.wake(v)
}

// wake tells those who wait to pop from the key, if its value has something for them.
func (k *Key) wake(v Value) {
	if ready := k.space.state.ready; ready != nil && Poppable(v) {
		ready(k.space.index, k.name)
	}
}

// Delete removes the key in constant time, and reports whether it existed.
func (k *Key) Delete() bool {
	if k.stored {
		dropValue(k.space.state.epochs, &k.space.keys, k.id)
	}
	return k.remove()
}

// Take removes the key, which exists, and returns its value for another key.
func (k *Key) Take() Value {
	v := k.Edit()
	k.remove()
	return v
}

func (k *Key) remove() (existed bool) {
	existed = k.live
	if k.stored && !k.live {
		k.space.state.expired++
	}
	if k.stored {
		k.unschedule()
		k.space.expiries.move(k.name, expiryOf(&k.space.keys, k.id), Never)
		k.space.keys.Remove(k.id)
	}
	k.stored, k.live = false, false
	return existed
}

// Expiry returns when the key expires, in Unix milliseconds, or Never.
func (k *Key) Expiry() int64 {
	if !k.live {
		return Never
	}
	return expiryOf(&k.space.keys, k.id)
}

// SetExpiry sets when the key, which exists, expires, and is a change. Never
// removes its expiry, and a time that has come deletes it.
func (k *Key) SetExpiry(at int64) { k.setExpiry(at, k.space.state.version) }

// setExpiry is SetExpiry as a part of the write of the given version.
func (k *Key) setExpiry(at, version int64) {
	sp := k.space
	if at <= sp.state.now {
		k.Delete()
		return
	}
	sp.expiries.move(k.name, k.Expiry(), at)
	sp.keys.SetWord(k.id, wordExpiry, at%Never)
	sp.keys.SetWord(k.id, wordVersion, version)
	sp.state.due = min(sp.state.due, at)
}
