package zset

import "github.com/tiebreakdb/tiebreak/internal/value/hash"

// An Input is the value of one of a Formula's keys: a sorted set, a board, or a
// plain set, whose members all have the score 1. A missing key is an empty Sorted.
type Input struct {
	Sorted Reader
	Plain  *hash.Set
}

type weightedInput struct {
	Input
	weight float64
}

func (f *Formula) weighted(inputs []Input) []weightedInput {
	weighted := make([]weightedInput, len(inputs))
	for i, in := range inputs {
		weighted[i] = weightedInput{in, 1}
		if len(f.Weights) > 0 {
			weighted[i].weight = f.Weights[i]
		}
	}
	return weighted
}

// Cost returns about how many members working out the result has to visit or look up.
func (f *Formula) Cost(inputs []Input) int {
	total, least := 0, inputs[0].Len()
	for _, in := range inputs {
		least = min(least, in.Len())
		if f.Operator == Difference {
			total += min(in.Len(), inputs[0].Len())
		} else {
			total += in.Len()
		}
	}
	if f.Operator == Intersection {
		return least * len(inputs)
	}
	return total
}

// Len returns the number of members.
func (in Input) Len() int {
	if in.Plain != nil {
		return in.Plain.Len()
	}
	return in.Sorted.Len()
}

// Memory returns about how many bytes the members take.
func (in Input) Memory() int {
	if in.Plain != nil {
		return in.Plain.Memory()
	}
	return in.Sorted.Memory()
}

func (in Input) score(member []byte) (float64, bool) {
	if in.Plain != nil {
		_, ok := in.Plain.Get(member)
		return 1, ok
	}
	score, ok := in.Sorted.Score(member)
	return score.Float(), ok
}

func (in Input) all(yield func(member []byte, score float64) bool) {
	if in.Plain != nil {
		in.Plain.All(func(entry hash.Entry) bool { return yield(entry.Name, 1) })
		return
	}
	for entry := range Entries(in.Sorted, 0, in.Sorted.Len()) {
		if !yield(entry.Member, entry.Score.Float()) {
			return
		}
	}
}
