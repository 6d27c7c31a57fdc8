package op

import (
	"iter"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// ZRangeStore is ZRANGESTORE.
type ZRangeStore struct {
	To, From []byte
	Query    zset.Query

	Stored int
}

// Kind implements Op.
func (*ZRangeStore) Kind() Kind { return KindZRangeStore }

// Code implements Op.
func (o *ZRangeStore) Code(c *wire.Codec) {
	c.Bytes(&o.To)
	c.Bytes(&o.From)
	o.Query.Code(c)
}

// Apply implements Op.
func (o *ZRangeStore) Apply(space *state.Space) error {
	set, err := state.Read[*zset.Set](space, o.From)
	if err != nil {
		return err
	}
	from, to, err := o.Query.Positions(set)
	if err != nil {
		return err
	}
	o.Stored = to - from
	return storeSorted(space, o.To, zset.Entries(set, from, to))
}

// ZCombine is ZUNIONSTORE, ZINTERSTORE and ZDIFFSTORE.
type ZCombine struct {
	To      []byte
	Formula zset.Formula

	Stored int
}

// Kind implements Op.
func (*ZCombine) Kind() Kind { return KindZCombine }

// Code implements Op.
func (o *ZCombine) Code(c *wire.Codec) {
	c.Bytes(&o.To)
	o.Formula.Code(c)
}

// Apply implements Op.
func (o *ZCombine) Apply(space *state.Space) error {
	inputs, err := space.Inputs(o.Formula.Keys)
	if err != nil {
		return err
	}
	entries := o.Formula.Entries(inputs)
	o.Stored = len(entries)
	return storeSorted(space, o.To, slices.Values(entries))
}

// storeSorted replaces what a key holds with a sorted set, or deletes it if
// there are no entries. It spares a board, whose definition would be lost.
func storeSorted(space *state.Space, name []byte, entries iter.Seq[zset.Entry]) error {
	key := space.Find(name)
	if _, isBoard := key.Value().(*board.Board); isBoard {
		return fault.ErrWrongType
	}
	set := zset.New()
	for entry := range entries {
		set.Put(entry.Member, entry.Score.Float())
	}
	if set.Len() == 0 {
		key.Delete()
	} else {
		replace(&key, set)
	}
	return nil
}
