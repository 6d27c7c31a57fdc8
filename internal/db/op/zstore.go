package op

import (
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
	key, err := destination(space, o.To)
	if err != nil {
		return err
	}
	o.Stored = to - from
	job := &state.Job{Rows: o.Stored, Expiry: state.Never, NextEnd: state.Never}
	if set != nil {
		set = state.Freeze(&job.Inputs, set)
	}
	job.Run = func(state.Value) (state.Value, error) { return unlessEmpty(set.Slice(from, to)), nil }
	return key.Build(job)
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
	key, err := destination(space, o.To)
	if err != nil {
		return err
	}
	job := &state.Job{Rows: o.Formula.Cost(inputs), Expiry: state.Never, NextEnd: state.Never}
	state.FreezeInputs(&job.Inputs, inputs)
	job.Run = func(state.Value) (state.Value, error) {
		set := o.Formula.Set(inputs)
		o.Stored = set.Len()
		return unlessEmpty(set), nil
	}
	return key.Build(job)
}

// destination returns the key that is to hold a new sorted set in place of
// whatever it holds. It spares a board, whose definition would be lost.
func destination(space *state.Space, name []byte) (state.Key, error) {
	key := space.Find(name)
	if _, isBoard := key.Value().(*board.Board); isBoard {
		return key, fault.ErrWrongType
	}
	return key, nil
}

// unlessEmpty returns set as the result of a state.Job, which deletes the key of an empty one.
func unlessEmpty(set *zset.Set) state.Value {
	if set.Len() == 0 {
		return nil
	}
	return set
}
