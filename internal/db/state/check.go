package state

import (
	"cmp"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// Check returns an error if an index, a count or a list of deadlines does not
// agree with the data. It reads all of the State; see package invariants.
func (s *State) Check() error {
	for i := range s.spaces {
		if err := s.spaces[i].check(); err != nil {
			return fmt.Errorf("database %d: %w", i, err)
		}
	}
	return nil
}

// A deadlineTally is a list of deadlines, and how many keys were found in it.
type deadlineTally struct {
	name string
	list interface {
		len() int
		has(key []byte, at int64) bool
	}
	found int
}

func (d *deadlines) has(key []byte, at int64) bool {
	return d.len() > 0 && d.list.Get(deadline{at, string(key)}) != nil
}

func (t timeline) has(key []byte, at int64) bool {
	score, ok := t.keys.Score(key)
	return ok && score.Float() == float64(at)
}

// expect returns an error unless the list has the key at that time.
func (t *deadlineTally) expect(key []byte, at int64) error {
	if at == Never {
		return nil
	}
	if !t.list.has(key, at) {
		return fmt.Errorf("it is missing from the list of %s, at %d", t.name, at)
	}
	t.found++
	return nil
}

func (t *deadlineTally) complete() error {
	if t.found != t.list.len() {
		return fmt.Errorf("the list of %s has %d entries for %d keys", t.name, t.list.len(), t.found)
	}
	return nil
}

func (sp *Space) check() error {
	expiries := deadlineTally{name: "expiries", list: &sp.expiries}
	boards := deadlineTally{name: "boards", list: sp.schedule.keys}
	ends := deadlineTally{name: "ends of periods", list: sp.schedule.ends}
	tidying := deadlineTally{name: "tidying", list: sp.schedule.tidying}
	for id := range dict.ID(sp.keys.Len()) {
		name, value := sp.keys.Name(id, nil), sp.keys.Value(id)
		err := cmp.Or(value.Check(), expiries.expect(name, expiryOf(&sp.keys, id)))
		if b, ok := value.(*board.Board); ok {
			err = cmp.Or(err, boards.expect(name, 0), ends.expect(name, b.NextEnd()), tidying.expect(name, b.NextTidy()))
		}
		if err != nil {
			return fmt.Errorf("key %q: %w", name, err)
		}
	}
	if first := min(sp.expiries.next(), sp.schedule.ends.next()); first < sp.state.due {
		return fmt.Errorf("a deadline at %d comes before the time at which the state is due, %d", first, sp.state.due)
	}
	return cmp.Or(sp.keys.Check(), expiries.complete(), boards.complete(), ends.complete(), tidying.complete())
}
