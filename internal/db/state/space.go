package state

import (
	"math/rand/v2"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// The words of a key's row.
const (
	wordExpiry  = iota // Unix milliseconds, or 0 for Never, since 0 takes no room
	wordVersion        // State.version at the last change
	wordBorn           // the paged.Epoch in which the value was made or forked
	keyWords
)

func expiryOf(keys *dict.Map[Value], id dict.ID) int64 {
	if at := keys.Word(id, wordExpiry); at != 0 {
		return at
	}
	return Never
}

// A Space is a set of keys. One whose time is up is never seen, though it may
// wait a moment to be freed.
type Space struct {
	state    *State
	index    int
	keys     dict.Map[Value]
	expiries deadlines
	schedule schedule

	templates    Templates
	templatesEnd int64 // when a period of one of them ends next, or 0 if that is not known
}

func newSpace(s *State, index int) Space {
	return Space{state: s, index: index, keys: dict.NewMap[Value](s.epochs, keyWords), schedule: newSchedule()}
}

// State returns the State to which the Space belongs.
func (sp *Space) State() *State { return sp.state }

// Index returns the Space's number.
func (sp *Space) Index() int { return sp.index }

// Now returns the State's time.
func (sp *Space) Now() int64 { return sp.state.now }

// Level returns the State's level.
func (sp *Space) Level() wire.Level { return sp.state.level }

// Len returns the number of keys. As in Redis, that includes any that have
// expired and are about to be freed.
func (sp *Space) Len() int { return sp.keys.Len() }

// Expiring returns the number of keys that have an expiry.
func (sp *Space) Expiring() int { return sp.expiries.len() }

// Flush deletes every key, in constant time. The templates stay.
func (sp *Space) Flush() {
	dropKeys(*sp.state.epochs, sp.keys)
	empty := newSpace(sp.state, sp.index)
	empty.templates, empty.templatesEnd = sp.templates, sp.templatesEnd
	*sp = empty
}

// Find looks a key up. The Key borrows name.
func (sp *Space) Find(name []byte) Key {
	id, stored := sp.keys.Find(name)
	return Key{space: sp, name: name, id: id, stored: stored, live: stored && sp.live(id)}
}

// value is Find and Value without the handle, which costs a read a copy.
func (sp *Space) value(name []byte) Value {
	if id, stored := sp.keys.Find(name); stored && sp.live(id) {
		return sp.keys.Value(id)
	}
	return nil
}

func (sp *Space) live(id dict.ID) bool {
	return sp.expiries.len() == 0 || expiryOf(&sp.keys, id) > sp.state.now
}

func (sp *Space) key(id dict.ID) Key {
	return Key{space: sp, name: sp.keys.Name(id, nil), id: id, stored: true, live: sp.live(id)}
}

// Scan visits about count keys of a scan that starts and ends with cursor 0,
// and meets each key that is there throughout. visit must change nothing.
func (sp *Space) Scan(cursor uint64, count int, visit func(Key)) (next uint64) {
	return sp.keys.Scan(cursor, count, func(id dict.ID) {
		if key := sp.key(id); key.live {
			visit(key)
		}
	})
}

// Random returns a key chosen at random, which exists unless none does.
func (sp *Space) Random() Key {
	n := sp.Len()
	start := rand.IntN(max(n, 1))
	for i := range n {
		if key := sp.key(dict.ID((start + i) % n)); key.live {
			return key
		}
	}
	return Key{space: sp}
}

func (sp *Space) freeExpired() {
	for range freeLimit {
		name, ok := sp.expiries.due(sp.state.now)
		if !ok {
			return
		}
		key := sp.Find([]byte(name))
		key.Delete()
	}
}
