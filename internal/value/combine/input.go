package combine

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// An input is a set if it has one, and else a sorted set, which may be nil.
type input struct {
	sorted *zset.Set
	set    *hash.Set
	weight float64
}

func (f *Formula) inputs(space *state.Space) ([]input, error) {
	inputs := make([]input, len(f.Keys))
	for i, name := range f.Keys {
		in, key := &inputs[i], space.Find(name)
		switch v := key.Value().(type) {
		case nil:
		case *zset.Set:
			in.sorted = v
		case *hash.Set:
			in.set = v
		default:
			return nil, fault.ErrWrongType
		}
		in.weight = 1
		if len(f.Weights) > 0 {
			in.weight = f.Weights[i]
		}
	}
	return inputs, nil
}

func (in input) len() int {
	if in.set != nil {
		return in.set.Len()
	}
	return in.sorted.Len()
}

func (in input) score(member []byte) (float64, bool) {
	if in.set != nil {
		_, ok := in.set.Get(member)
		return 1, ok
	}
	score, ok := in.sorted.Score(member)
	return score.Float(), ok
}

func (in input) all(yield func(member []byte, score float64) bool) {
	if in.set != nil {
		in.set.All(func(entry hash.Entry) bool { return yield(entry.Name, 1) })
		return
	}
	for entry := range zset.Entries(in.sorted, 0, in.sorted.Len()) {
		if !yield(entry.Member, entry.Score.Float()) {
			return
		}
	}
}
