package zset

import "slices"

// Memory estimates the bytes that the result would take, in time that does not
// grow with the inputs' sizes.
func (f *Formula) Memory(inputs []Input) int64 {
	// Past this many inputs, the overlap with the later ones is not looked for.
	const compared = 64
	switch f.Operator {
	case Intersection:
		smallest := slices.MinFunc(inputs, func(a, b Input) int { return a.Len() - b.Len() })
		return smallest.memoryOf(func(member []byte) bool {
			return !slices.ContainsFunc(inputs[:min(len(inputs), compared)], func(in Input) bool { return !in.has(member) })
		})
	case Difference:
		return inputs[0].memoryOf(inNoneOf(inputs[1:min(len(inputs), compared)]))
	}
	var bytes int64
	for i, in := range inputs {
		bytes += in.memoryOf(inNoneOf(inputs[:min(i, compared)]))
	}
	return bytes
}

func inNoneOf(inputs []Input) func(member []byte) bool {
	return func(member []byte) bool {
		return !slices.ContainsFunc(inputs, func(in Input) bool { return in.has(member) })
	}
}

func (in Input) has(member []byte) bool {
	_, ok := in.score(member)
	return ok
}

// memoryOf estimates the bytes that the members for which keep is true would take
// in a sorted set, from a sample that is spread evenly over the input.
func (in Input) memoryOf(keep func(member []byte) bool) int64 {
	const (
		sampleSize = 64
		indexBytes = 24 // that a sorted set takes for each member beyond a plain set
	)
	n := int64(in.Len())
	if n == 0 {
		return 0
	}
	sampled, kept := min(n, sampleSize), int64(0)
	for i := range sampled {
		if keep(in.memberAt(int((2*i + 1) * n / (2 * sampled)))) {
			kept++
		}
	}
	if in.Plain != nil {
		return (int64(in.Plain.Memory()) + n*indexBytes) * kept / sampled
	}
	return int64(in.Sorted.Memory()) * kept / sampled
}

func (in Input) memberAt(position int) []byte {
	if in.Plain != nil {
		return in.Plain.At(position).Name
	}
	for entry := range Entries(in.Sorted, position, position+1) {
		return slices.Clone(entry.Member)
	}
	return nil
}
