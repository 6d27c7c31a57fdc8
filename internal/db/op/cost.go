package op

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// Cost returns about how many stored rows o would handle, and how many bytes it would
// copy. Scripts are charged by it, so unlike Heavy and Forecast it depends on nothing
// that differs between nodes, such as Value.Memory. It takes time in proportion to the rows.
func Cost(o Op, space *state.Space) (rows, bytes int) {
	switch o := o.(type) {
	case *Copy:
		return weigh(space, o.From)
	case *ZRangeStore:
		if set, err := space.SortedBy(o.From, o.Query.By); err == nil {
			from, to := o.Query.Positions(set)
			return to - from, weighRange(set, from, to)
		}
	case *ZCombine:
		for _, name := range o.copiedKeys(space) {
			r, b := weigh(space, name)
			rows, bytes = rows+r, bytes+b
		}
		return max(rows, o.Rows(space)), bytes
	case *NextRound: // CARRY and rolling windows may copy every row.
		rows = lengthAt(space, o.Key)
		return rows, rows * usualRowBytes
	case *ZRemRange, *ZPop, *Erase:
		return o.(Heavy).Rows(space), 0
	}
	return 0, 0
}

// copiedKeys returns inputs, each once, that together have all members of the result.
func (o *ZCombine) copiedKeys(space *state.Space) [][]byte {
	keys := o.Formula.Keys
	switch o.Formula.Operator {
	case zset.Difference:
		return keys[:1]
	case zset.Intersection:
		return [][]byte{slices.MinFunc(keys, func(a, b []byte) int { return lengthAt(space, a) - lengthAt(space, b) })}
	default:
		keys = slices.SortedFunc(slices.Values(keys), slices.Compare)
		return slices.CompactFunc(keys, slices.Equal)
	}
}

func lengthAt(space *state.Space, name []byte) int {
	if key := space.Find(name); key.Exists() {
		if v, ok := key.Value().(interface{ Len() int }); ok {
			return v.Len()
		}
	}
	return 0
}

// usualRowBytes is what a row takes beside its name.
const usualRowBytes = 64

func weigh(space *state.Space, name []byte) (rows, bytes int) {
	key := space.Find(name)
	if !key.Exists() {
		return 0, 0
	}
	switch v := key.Value().(type) {
	case state.String:
		return 0, len(v)
	case *hash.Hash:
		return v.Len(), weighTable(&v.Table)
	case *hash.Set:
		return v.Len(), weighTable(&v.Table)
	case *board.Board:
		rows = v.KeptRows()
	}
	bytes = rows * usualRowBytes
	if set, err := space.Sorted(name); err == nil {
		rows, bytes = max(rows, set.Len()), bytes+weighRange(set, 0, set.Len())
	}
	return rows, bytes
}

func weighTable(t *hash.Table) (bytes int) {
	for entry := range t.All {
		bytes += usualRowBytes + len(entry.Name) + len(entry.Value)
	}
	return bytes
}

func weighRange(set zset.Reader, from, to int) (bytes int) {
	for entry := range zset.Entries(set, from, to) {
		bytes += usualRowBytes + len(entry.Member)
	}
	return bytes
}
