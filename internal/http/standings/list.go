package standings

import (
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
)

// keysPerLock is how many keys a List looks at while it holds the lock.
const keysPerLock = 256

// A List is the boards of a database that a visitor may see, and whose keys have a
// prefix. It leaves out a board that is being built, rather than wait for it.
type List struct {
	DB      int
	Prefix  string
	Visitor access.Visitor
}

// Keys calls yield with the keys in order, from start on, until it returns false.
func (l List) Keys(db *core.DB, start string, yield func(key string) bool) error {
	start = max(start, l.Prefix)
	keys := make([]string, 0, keysPerLock)
	for {
		keys = keys[:0]
		err := db.ReadKeys(l.DB, func(space *state.Space) error {
			for key := range space.BoardsFrom(start) {
				name := string(key.Name())
				if len(keys) == keysPerLock || !strings.HasPrefix(name, l.Prefix) {
					break
				}
				keys = append(keys, name)
			}
			return nil
		})
		for _, key := range keys {
			if l.Visitor.Sees([]byte(key)) && !yield(key) {
				return nil
			}
		}
		if len(keys) < keysPerLock {
			return err
		}
		start = After(keys[keysPerLock-1])
	}
}

// After returns the first key that sorts after the given one.
func After(key string) string { return key + "\x00" }

// Read calls read, under the lock, with each of the keys that still holds a board.
func (l List) Read(db *core.DB, keys []string, read func(key string, b Board) error) error {
	names := make([][]byte, len(keys))
	for i, key := range keys {
		names[i] = []byte(key)
	}
	return db.ReadKeys(l.DB, func(space *state.Space) error {
		for i, name := range names {
			b, ok := boardAt(space, name)
			if !ok {
				continue // The board has gone since its key was listed.
			}
			if err := read(keys[i], b); err != nil {
				return err
			}
		}
		return nil
	}, names...)
}
