package op

import (
	"bytes"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// ZRemRange is ZREMRANGEBYRANK, ZREMRANGEBYSCORE and ZREMRANGEBYLEX.
type ZRemRange struct {
	Key   []byte
	Query zset.Query

	Removed int
}

// Kind implements Op.
func (*ZRemRange) Kind() Kind { return KindZRemRange }

// Code implements Op.
func (o *ZRemRange) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	o.Query.Code(c)
}

// Apply implements Op.
func (o *ZRemRange) Apply(space *state.Space) error {
	o.Removed = 0
	key := space.Find(o.Key)
	if o.Query.By == zset.ByLex {
		if err := space.RefuseBoardAtLevel1(key.Value()); err != nil {
			return err
		}
	}
	set, err := editSorted(&key, o.Query.By)
	if err != nil || !key.Exists() {
		return err
	}
	from, to := o.Query.Positions(set)
	o.Removed = to - from
	if _, plain := key.Value().(*zset.Set); plain && o.Removed == set.Len() {
		key.Delete() // in constant time, however many they are
		return nil
	}
	if space.Defers(o.Removed) {
		return removeLater(&key, set, from, to, func() {})
	}
	removeNow(&key, set, from, to)
	return nil
}

// editSorted returns the sorted set or the board under a key, to remove a range from it.
// A board that has closed counts as empty, since it gives up no row.
func editSorted(key *state.Key, by zset.By) (zset.Editor, error) {
	value := key.Edit()
	set, err := state.AsSorted(value, by)
	b, isBoard := value.(*board.Board)
	if !isBoard || err != nil {
		return set, err
	}
	scores, err := b.Scores()
	if err != nil {
		return nil, err
	}
	if scores.Closed() {
		set = zset.New()
	}
	return set, scores.CheckRemoveRange()
}

// removeRange removes a range from what editSorted has returned for a value. It returns
// the value, or nil in place of an empty sorted set.
func removeRange(value state.Value, set zset.Editor, from, to int) state.Value {
	if _, plain := value.(*zset.Set); plain && to-from == set.Len() {
		return nil
	}
	if from < to {
		set.RemoveRange(from, to)
	}
	return value
}

// removeNow is removeRange for a key's value. Unlike removeLater it allocates nothing.
func removeNow(key *state.Key, set zset.Editor, from, to int) {
	switch left := removeRange(key.Value(), set, from, to).(type) {
	case nil:
		key.Delete()
	case *board.Board:
		key.Wrote(left, from < to)
	default:
		if from < to {
			key.Changed()
		}
	}
}

// removeLater is removeNow as a state.Job, which calls before first.
func removeLater(key *state.Key, set zset.Editor, from, to int, before func()) error {
	return key.Build(&state.Job{
		Rows: to - from, Expiry: key.Expiry(), NextEnd: nextEnd(key.Value()),
		Run: func(old state.Value) (state.Value, error) {
			before()
			return removeRange(old, set, from, to), nil
		},
	})
}

// ZPop is ZPOPMIN, ZPOPMAX, ZMPOP and their blocking forms. It pops from the
// first of its keys that has members.
type ZPop struct {
	Keys    [][]byte
	Highest bool
	Count   int64

	From    []byte // one of Keys, if anything was popped
	Removed int    // the length of Popped, which a state.Job may set later
	Popped  []zset.Entry
}

// Kind implements Op.
func (*ZPop) Kind() Kind { return KindZPop }

// Code implements Op.
func (o *ZPop) Code(c *wire.Codec) {
	codeNames(c, &o.Keys)
	c.Bool(&o.Highest)
	wire.Int(c, &o.Count)
	c.Check(o.Count >= 0, "a pop's count is negative")
}

// Apply implements Op.
func (o *ZPop) Apply(space *state.Space) error {
	o.From, o.Removed, o.Popped = nil, 0, nil
	for _, name := range o.Keys {
		key := space.Find(name)
		if err := space.RefuseBoardAtLevel1(key.Value()); err != nil {
			return err
		}
		set, err := editSorted(&key, zset.ByRank)
		if err != nil {
			return err
		}
		if set.Len() > 0 {
			return o.popFrom(space, &key, set)
		}
	}
	return nil
}

// taken returns how many members o takes from set.
func (o *ZPop) taken(set zset.Reader) int { return int(min(o.Count, int64(set.Len()))) }

func (o *ZPop) popFrom(space *state.Space, key *state.Key, set zset.Editor) error {
	o.From, o.Removed = key.Name(), o.taken(set)
	from, to := 0, o.Removed
	if o.Highest {
		from, to = set.Len()-to, set.Len()
	}
	if space.Defers(o.Removed) {
		return removeLater(key, set, from, to, func() { o.note(set, from, to) })
	}
	o.note(set, from, to)
	removeNow(key, set, from, to)
	return nil
}

// note sets o.Popped to a range of set.
func (o *ZPop) note(set zset.Reader, from, to int) {
	o.Popped = set.Range(make([]zset.Entry, 0, to-from), from, to)
	for i := range o.Popped {
		o.Popped[i].Member = bytes.Clone(o.Popped[i].Member)
	}
	if o.Highest {
		slices.Reverse(o.Popped)
	}
}
