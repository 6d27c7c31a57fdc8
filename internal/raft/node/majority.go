package node

import (
	"cmp"
	"slices"

	"github.com/hashicorp/raft"
)

// isMajority reports whether more than half of the voters count.
func isMajority(members []raft.Server, counts func(raft.Server) bool) bool {
	voters, counted := 0, 0
	for _, s := range members {
		if s.Suffrage == raft.Voter {
			voters++
			if counts(s) {
				counted++
			}
		}
	}
	return counted > voters/2
}

// reachedByMajority returns the highest value that more than half of the voters
// have reached or passed. With no voters it returns the zero value.
func reachedByMajority[T cmp.Ordered](members []raft.Server, value func(raft.Server) T) (reached T) {
	var values []T
	for _, s := range members {
		if s.Suffrage == raft.Voter {
			values = append(values, value(s))
		}
	}
	if len(values) == 0 {
		return reached
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
