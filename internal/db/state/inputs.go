package state

import (
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// FreezeInputs replaces the values in inputs with frozen ones, which r holds.
func FreezeInputs(r *paged.Reader, inputs []zset.Input) {
	for i, in := range inputs {
		switch {
		case in.Sorted != nil:
			inputs[i].Sorted = Freeze(r, in.Sorted)
		case in.Plain != nil:
			inputs[i].Plain = Freeze(r, in.Plain)
		}
	}
}

// Inputs looks up the keys of a zset.Formula. It returns fault.ErrWrongType if
// one of them holds a value that cannot be combined.
func (sp *Space) Inputs(keys [][]byte) ([]zset.Input, error) {
	inputs := make([]zset.Input, len(keys))
	for i, name := range keys {
		switch v := sp.value(name).(type) {
		case nil:
		case *zset.Set:
			inputs[i].Sorted = v
		case *hash.Set:
			inputs[i].Plain = v
		default:
			return nil, fault.ErrWrongType
		}
	}
	return inputs, nil
}
