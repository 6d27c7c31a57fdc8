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
		return o.applyToBoard(&key, b)
	}
	set, err := state.As[*zset.Set](key.Edit())
	if set == nil {
		return err
	}
	from, to, err := o.Query.Positions(set)
	o.Removed = to - from
	removeRange(&key, set, from, to)
	return err
}

func (o *ZRemRange) applyToBoard(key *state.Key, b *board.Board) error {
	scores, err := b.Scores()
	if err != nil {
		return err
	}
	from, to, err := o.Query.Positions(scores)
	if err != nil {
		return err
	}
	if err := scores.RemoveRange(from, to); err != nil {
		return err
	}
	if o.Removed = to - from; o.Removed > 0 {
		key.Changed()
	}
	return nil
}

func removeRange(key *state.Key, set *zset.Set, from, to int) {
	switch to - from {
	case 0:
	case set.Len():
		key.Delete() // in constant time, however many they are
	default:
		set.RemoveRange(from, to)
		key.Changed()
	}
}

// ZPop is ZPOPMIN, ZPOPMAX, ZMPOP and their blocking forms. It pops from the
// first of its keys that exists.
type ZPop struct {
	Keys    [][]byte
	Highest bool
	Count   int64

	From   []byte // one of Keys, if anything was popped
	Popped []zset.Entry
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
	o.From, o.Popped = nil, nil
	for _, name := range o.Keys {
		if key := space.Find(name); key.Exists() {
			return o.pop(&key)
		}
	}
	return nil
}

func (o *ZPop) pop(key *state.Key) error {
	set, err := state.As[*zset.Set](key.Edit())
	if err != nil {
		return err
	}
	from, to := 0, int(min(o.Count, int64(set.Len())))
	if o.Highest {
		from, to = set.Len()-to, set.Len()
	}
	o.From, o.Popped = key.Name(), set.Range(make([]zset.Entry, 0, to-from), from, to)
	for i := range o.Popped {
		o.Popped[i].Member = bytes.Clone(o.Popped[i].Member)
	}
	if o.Highest {
		slices.Reverse(o.Popped)
	}
	removeRange(key, set, from, to)
	return nil
}
