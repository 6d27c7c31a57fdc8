package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A collection is a value that exists only while it has entries: a sorted set,
// a hash or a set.
type collection interface {
	state.Value
	Len() int
}

// noteChange records a change to v, which is new or came from key.Edit.
func noteChange(key *state.Key, v collection) {
	switch {
	case v.Len() == 0:
		key.Delete()
	case key.Exists():
		key.Changed()
	default:
		key.Put(v)
	}
}

// removeAll removes names from the T under a key, and counts those it had.
func removeAll[T interface {
	collection
	Remove(name []byte) bool
}](key *state.Key, names [][]byte) (removed int, err error) {
	v, err := state.As[T](key.Edit())
	if err != nil || !key.Exists() {
		return 0, err
	}
	for _, name := range names {
		if v.Remove(name) {
			removed++
		}
	}
	if removed > 0 {
		noteChange(key, v)
	}
	return removed, nil
}

// replace gives a key a new value, whatever it held, and no expiry.
func replace(key *state.Key, v state.Value) {
	key.Put(v)
	key.SetExpiry(state.Never)
}

// codePairs codes a list in which names and values alternate.
func codePairs(c *wire.Codec, pairs *[][]byte) {
	codeNames(c, pairs)
	c.Check(len(*pairs)%2 == 0, "a name has no value")
}
