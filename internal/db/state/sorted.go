package state

import (
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// AsSorted returns a sorted set, or a board seen as one, in the order that a kind of
// range needs. A nil value counts as an empty set.
func AsSorted(v Value, by zset.By) (zset.Editor, error) {
	b, isBoard := v.(*board.Board)
	if !isBoard {
		return As[*zset.Set](v)
	}
	scores, err := b.ScoresToRead()
	if err == nil && by == zset.ByLex {
		return scores.Lexical()
	}
	return scores, err
}

// Poppable reports whether v, which may be nil, is a sorted set or a board with members.
func Poppable(v Value) bool {
	set, err := AsSorted(v, zset.ByRank)
	return err == nil && set.Len() > 0
}

// Sorted is AsSorted for the value under a key, for reading by rank or by score.
func (sp *Space) Sorted(name []byte) (zset.Reader, error) { return sp.SortedBy(name, zset.ByRank) }

// SortedBy is Sorted for any kind of range.
func (sp *Space) SortedBy(name []byte, by zset.By) (zset.Reader, error) {
	return AsSorted(sp.value(name), by)
}

// RefuseBoardAtLevel1 returns fault.ErrWrongType if v is a board and the State is at the
// first level, where most sorted-set operations took no board.
func (sp *Space) RefuseBoardAtLevel1(v Value) error {
	if _, isBoard := v.(*board.Board); isBoard && sp.state.level < wire.Level2 {
		return fault.ErrWrongType
	}
	return nil
}

// Inputs looks up the keys of a zset.Formula. It returns fault.ErrWrongType if
// one of them holds a value that cannot be combined.
func (sp *Space) Inputs(keys [][]byte) ([]zset.Input, error) {
	return sp.inputs(keys, func(v Value) Value { return v })
}

// FrozenInputs returns what Inputs has just returned, with values that r holds frozen.
func (sp *Space) FrozenInputs(r *paged.Reader, keys [][]byte) []zset.Input {
	inputs, _ := sp.inputs(keys, func(v Value) Value { return Freeze(r, v) })
	return inputs
}

func (sp *Space) inputs(keys [][]byte, take func(Value) Value) (inputs []zset.Input, err error) {
	inputs = make([]zset.Input, len(keys))
	for i, name := range keys {
		v := sp.value(name)
		if err := sp.RefuseBoardAtLevel1(v); err != nil {
			return nil, err
		}
		if v != nil {
			v = take(v)
		}
		if plain, ok := v.(*hash.Set); ok {
			inputs[i].Plain = plain
			continue
		}
		inputs[i].Sorted, err = AsSorted(v, zset.ByRank)
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}
