package bench

import (
	"strings"
	"testing"
)

// BenchmarkShapes compares processor time on data that is hard on an index.
// Redis always has a sorted set of the same members and scores.
func BenchmarkShapes(b *testing.B) {
	takesLong(b)
	usual := sortedSet(*members)
	tied, rising, long := usual, usual, usual
	tied.terms = func(int) [3]int { return [3]int{} }
	rising.terms = func(i int) [3]int { return [3]int{i} } // as times are: each write takes the lead
	long.prefix = strings.Repeat("tenant:1/", 12)

	// A member leaves the tie, and the next write puts it back.
	leaveAndRejoin := func(r ranking, i int) []string { return r.write(pick(i/2, r.size), [3]int{1 - i%2}) }
	tenMembers := func(r ranking, i int) []string { return r.write(pick(i, 10), r.terms(r.size+i)) }

	// The tied shapes leave Redis's set as they found it, so they share one.
	redis := startPeer(b, "redis", serverCore)
	var held *ranking
	for _, shape := range []struct {
		name   string
		ours   ranking
		theirs *ranking
		write  func(r ranking, i int) []string
		read   int // how many of the members have their ranks read
	}{
		{"Tied", tied, &tied, leaveAndRejoin, tied.size},
		{"TiedBoard", tied.board(""), &tied, leaveAndRejoin, tied.size},
		{"TiedShared", tied.board("RANKS SHARED 3"), &tied, leaveAndRejoin, tied.size},
		{"TiedDense", tied.board("RANKS DENSE 3"), &tied, leaveAndRejoin, tied.size},
		{"Rising", rising, &rising, ranking.update, rising.size},
		{"Hot", usual, &usual, tenMembers, 10},
		{"LongNames", long, &long, ranking.update, long.size},
	} {
		outer := b
		b.Run(shape.name, func(b *testing.B) {
			if held != shape.theirs {
				if held != nil {
					redis.stop()
					redis = startPeer(outer, "redis", serverCore)
				}
				held = shape.theirs
				held.fill(b, redis)
			}
			ours := startTiebreak(b, serverCore, "--memory-only")
			shape.ours.fill(b, ours)
			b.Run("Write", func(b *testing.B) {
				pinSelf(b)
				writes := func(r ranking) script { return func(i int) []string { return shape.write(r, i) } }
				compare(b, "ns/op", writes(shape.ours).contender(b, ours), writes(*held).contender(b, redis))
				shape.ours.checkSize(b, ours)
			})
			b.Run("Rank", func(b *testing.B) {
				ourRanks, theirRanks := shape.ours.ranks(), shape.theirs.ranks()
				ourRanks.below, theirRanks.below = shape.read, shape.read
				ourRanks.ops, theirRanks.ops = roundSize()/2, roundSize()/2
				compare(b, "ns/op", ourRanks.contender(b, tiebreak, ours), theirRanks.contender(b, "redis", redis))
			})
		})
	}
}
