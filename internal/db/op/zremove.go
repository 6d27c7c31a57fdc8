package op

import (
	"bytes"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// ZRemRange is ZREMRANGEBYRANK, ZREMRANGEBYSCORE and ZREMRANGEBYLEX, the first
// two on a board too.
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
	if b, ok := key.Edit().(*board.Board); ok {
		return o.applyToBoard(space, &key, b)
	}
	set, err := state.As[*zset.Set](key.Edit())
	if set == nil {
		return err
	}
	from, to, err := o.Query.Positions(set)
	if err != nil {
		return err
	}
	o.Removed = to - from
	switch {
	case o.Removed == set.Len():
		key.Delete() // in constant time, however many they are
	case space.Defers(o.Removed):
		return edit(&key, o.Removed, func() state.Value {
			set.RemoveRange(from, to)
			return set
		})
	case o.Removed > 0:
		set.RemoveRange(from, to)
		key.Changed()
	}
	return nil
}

func (o *ZRemRange) applyToBoard(space *state.Space, key *state.Key, b *board.Board) error {
	scores, err := b.Scores()
	if err != nil {
		return err
	}
	from, to, err := o.Query.Positions(scores)
	if err != nil {
		return err
	}
	if err := scores.CheckRemoveRange(); err != nil {
		return err
	}
	if !scores.Closed() {
		o.Removed = to - from
	}
	switch {
	case space.Defers(o.Removed):
		return edit(key, o.Removed, func() state.Value {
			scores.RemoveRange(from, to)
			return b
		})
	case o.Removed > 0:
		scores.RemoveRange(from, to)
		key.Changed()
	}
	return nil
}

// edit runs a change to the value that key.Edit has returned as a state.Job. A
// small change is better made directly, which allocates nothing.
func edit(key *state.Key, rows int, change func() state.Value) error {
	return key.Build(&state.Job{
		Rows: rows, Expiry: key.Expiry(), NextEnd: nextEnd(key.Value()),
		Run: func(state.Value) (state.Value, error) { return change(), nil },
	})
}

// ZPop is ZPOPMIN, ZPOPMAX, ZMPOP and their blocking forms. It pops from the
// first of its keys that exists.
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
		if key := space.Find(name); key.Exists() {
			return o.popFrom(space, &key)
		}
	}
	return nil
}

// taken returns how many members o takes from set.
func (o *ZPop) taken(set *zset.Set) int { return int(min(o.Count, int64(set.Len()))) }

func (o *ZPop) popFrom(space *state.Space, key *state.Key) error {
	set, err := state.As[*zset.Set](key.Edit())
	if err != nil {
		return err
	}
	o.From, o.Removed = key.Name(), o.taken(set)
	switch {
	case space.Defers(o.Removed):
		return edit(key, o.Removed, func() state.Value { return o.pop(set) })
	case o.pop(set) == nil:
		key.Delete()
	case o.Removed > 0:
		key.Changed()
	}
	return nil
}

// pop sets o.Popped, and returns what is left of set, or nil.
func (o *ZPop) pop(set *zset.Set) state.Value {
	from, to := 0, o.Removed
	if o.Highest {
		from, to = set.Len()-to, set.Len()
	}
	o.Popped = set.Range(make([]zset.Entry, 0, to-from), from, to)
	for i := range o.Popped {
		o.Popped[i].Member = bytes.Clone(o.Popped[i].Member)
	}
	if o.Highest {
		slices.Reverse(o.Popped)
	}
	if o.Removed == set.Len() {
		return nil
	}
	set.RemoveRange(from, to)
	return set
}
