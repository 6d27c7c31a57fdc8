package state

import (
	"bytes"

	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A schedule is the boards of a space, and when each next needs attention.
type schedule struct {
	keys    timeline // all at time 0, which leaves them in their own order
	ends    timeline // of periods
	tidying timeline // see board.Board.Tidy
}

func newSchedule() schedule {
	return schedule{timeline{zset.New()}, timeline{zset.New()}, timeline{zset.New()}}
}

func (s *schedule) remove(key []byte) {
	s.keys.set(key, Never)
	s.ends.set(key, Never)
	s.tidying.set(key, Never)
}

// A timeline is a set of keys in the order of their times, and then of their
// names. It is a sorted set, which takes little memory for a key and no pointer.
// A score holds these times exactly: none is far beyond period.MaxTime.
type timeline struct{ keys *zset.Set }

// set gives a key its time. Never takes the key out.
func (t timeline) set(key []byte, at int64) {
	if at == Never {
		t.keys.Remove(key)
	} else {
		t.keys.Put(key, float64(at))
	}
}

func (t timeline) len() int { return t.keys.Len() }

// first returns the earliest key and its time, or Never. The key is valid until
// the next change.
func (t timeline) first() (key []byte, at int64) {
	if t.len() == 0 {
		return nil, Never
	}
	var room [1]zset.Entry
	first := t.keys.Range(room[:0], 0, 1)[0]
	return first.Member, int64(first.Score.Float())
}

func (t timeline) next() int64 {
	_, at := t.first()
	return at
}

// due returns the earliest key, if its time has come.
func (t timeline) due(now int64) (key []byte, ok bool) {
	key, at := t.first()
	if at > now {
		return nil, false
	}
	return bytes.Clone(key), true
}
