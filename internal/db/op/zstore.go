package op

import (
	"cmp"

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
	source := new(space.Find(o.From)).Value()
	set, err := state.AsSorted(source, o.Query.By)
	key := space.Find(o.To)
	adopter, adopterErr := storeAdopter(space, &key)
	if err := cmp.Or(space.RefuseBoardAtLevel1(source), err, adopterErr); err != nil {
		return err
	}
	from, to := o.Query.Positions(set)
	o.Stored = to - from
	job := &state.Job{Rows: o.Stored, Expiry: state.Never}
	if source != nil {
		set, _ = state.AsSorted(state.Freeze(&job.Inputs, source), o.Query.By) // it has just succeeded
	}
	return storeSet(&key, adopter, job, func() *zset.Set { return zset.Slice(set, from, to) })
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
	key := space.Find(o.To)
	adopter, err := storeAdopter(space, &key)
	if err != nil {
		return err
	}
	job := &state.Job{Rows: o.Formula.Cost(inputs), Expiry: state.Never}
	inputs = space.FrozenInputs(&job.Inputs, o.Formula.Keys)
	return storeSet(&key, adopter, job, func() *zset.Set {
		set := o.Formula.Set(inputs)
		o.Stored = set.Len()
		return set
	})
}

var errStoreOnBoard = fault.New(fault.ErrWrongType, "a board can be the destination only if its one kind of PERIOD is all, and it has no TEAMS")

// storeAdopter returns the new board that adopts what is stored under a key, or nil. It has the
// definition of the board that is there, or else that of the key's template.
func storeAdopter(space *state.Space, key *state.Key) (*board.Board, error) {
	b, isBoard := key.Value().(*board.Board)
	if !isBoard {
		return space.NewBoard(key.Name()), nil
	}
	if err := space.RefuseBoardAtLevel1(b); err != nil {
		return nil, err
	}
	if d := b.Definition(); !d.OnlyAllTime() || d.Teams > 0 {
		return nil, errStoreOnBoard
	}
	return board.New(b.Definition(), b.Zone(), space.Now()), nil
}
