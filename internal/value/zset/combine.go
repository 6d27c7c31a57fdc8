package zset

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// An Operator says which members the result has.
type Operator uint8

// The operators. A difference is the first input less all the others.
const (
	Union Operator = iota
	Intersection
	Difference
)

// An Aggregate says how a member's weighted scores become one.
type Aggregate uint8

// The aggregates. Count sums the weights alone.
const (
	Sum Aggregate = iota
	Min
	Max
	Count
)

// A Formula is the union, intersection or difference of the values of some
// keys, with Redis's arithmetic to the last bit. The caller looks the keys up,
// and passes one Input for each.
type Formula struct {
	Operator  Operator
	Keys      [][]byte  // at least one
	Weights   []float64 // none, or one for each key
	Aggregate Aggregate
}

// Code encodes or decodes f.
func (f *Formula) Code(c *wire.Codec) {
	wire.Enum(c, &f.Operator, Difference)
	wire.List(c, &f.Keys, (*wire.Codec).Bytes)
	wire.List(c, &f.Weights, (*wire.Codec).Float)
	wire.Enum(c, &f.Aggregate, Count)
	c.Check(len(f.Keys) > 0 && (len(f.Weights) == 0 || len(f.Weights) == len(f.Keys)), "a combination lacks keys or weights")
}

// Entries returns the result in a sorted set's order.
func (f *Formula) Entries(inputs []Input) []Entry {
	var entries []Entry
	for member, score := range f.members(inputs) {
		entries = append(entries, Entry{Member: bytes.Clone(member), Score: number.FloatValue(score)})
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		if order := cmp.Compare(a.Score.Float(), b.Score.Float()); order != 0 {
			return order
		}
		return bytes.Compare(a.Member, b.Member)
	})
	return entries
}

// Set returns the result as a new Set. Unlike Entries it needs no allocation that
// grows with the result, which would make the whole process wait.
func (f *Formula) Set(inputs []Input) *Set {
	s := New()
	for member, score := range f.members(inputs) {
		s.Put(member, score)
	}
	return s
}

// Len counts the members of the result, and stops at limit unless that is 0.
func (f *Formula) Len(inputs []Input, limit int64) (n int64) {
	for range f.members(inputs) {
		n++
		if n == limit {
			break
		}
	}
	return n
}

type scored = iter.Seq2[[]byte, float64]

// members returns the members of the result, in no particular order. Each is valid
// only until the next.
func (f *Formula) members(values []Input) scored {
	inputs := f.weighted(values)
	if f.Operator == Difference {
		return difference(inputs[0], inputs[1:])
	}
	// Smallest first is cheapest for an intersection. A union keeps to it too,
	// because Redis does, and the order of a sum decides how it rounds.
	slices.SortStableFunc(inputs, func(a, b weightedInput) int { return a.Len() - b.Len() })
	if f.Operator == Intersection {
		return f.Aggregate.intersection(inputs)
	}
	return f.Aggregate.union(inputs)
}

func (a Aggregate) union(inputs []weightedInput) scored {
	return func(yield func([]byte, float64) bool) {
		// The one word of a row is the bits of its total, which may be a negative zero.
		totals := dict.NewPacking(new(paged.Epochs), 1)
		total := func(id dict.ID) float64 { return math.Float64frombits(uint64(totals.Word(id, 0))) }
		for _, in := range inputs {
			for member, score := range in.all {
				score = zeroIfNaN(a.weigh(score, in.weight))
				id, added := totals.Ensure(member)
				if !added {
					score = a.merge(total(id), score)
				}
				totals.SetWord(id, 0, int64(math.Float64bits(score)))
			}
		}
		var buf dict.NameBuffer
		for id := range totals.IDs {
			if !yield(totals.Name(id, &buf), total(id)) {
				return
			}
		}
	}
}

func (a Aggregate) intersection(inputs []weightedInput) scored {
	return func(yield func([]byte, float64) bool) {
	members:
		for member, score := range inputs[0].all {
			total := zeroIfNaN(a.weigh(score, inputs[0].weight))
			for _, in := range inputs[1:] {
				score, ok := in.score(member)
				if !ok {
					continue members
				}
				total = a.merge(total, a.weigh(score, in.weight))
			}
			if !yield(member, total) {
				return
			}
		}
	}
}

// difference lists the inputs that are smaller than the first and searches
// the others, so that each costs no more than the smaller of the two.
func difference(first weightedInput, others []weightedInput) scored {
	return func(yield func([]byte, float64) bool) {
		excluded := dict.NewPacking(new(paged.Epochs), 0)
		var larger []weightedInput
		for _, in := range others {
			if in.Len() >= first.Len() {
				larger = append(larger, in)
				continue
			}
			for member := range in.all {
				excluded.Ensure(member)
			}
		}
		for member, score := range first.all {
			has := func(in weightedInput) bool { _, ok := in.score(member); return ok }
			_, listed := excluded.Find(member)
			if !listed && !slices.ContainsFunc(larger, has) && !yield(member, score) {
				return
			}
		}
	}
}

func (a Aggregate) weigh(score, weight float64) float64 {
	if a == Count {
		return weight
	}
	return float64(score * weight) // rounds here: a fused multiply-add would differ between processors
}

// merge compares rather than calling min and max, which would let a NaN in.
func (a Aggregate) merge(total, score float64) float64 {
	switch {
	case a == Sum || a == Count:
		return zeroIfNaN(total + score)
	case a == Min && score < total, a == Max && score > total:
		return score
	}
	return total
}

// zeroIfNaN is Redis's answer to inf × 0 and to inf − inf.
func zeroIfNaN(f float64) float64 {
	if math.IsNaN(f) {
		return 0
	}
	return f
}
