package bench

import "testing"

// BenchmarkLargeScale compares a ranking with one a tenth of its size.
func BenchmarkLargeScale(b *testing.B) {
	size := largeSize(b)
	b.Run("SortedSet", func(b *testing.B) { compareSizes(b, sortedSet(size), sortedSet(size/10)) })
	b.Run("Board", func(b *testing.B) { compareSizes(b, sortedSet(size).board(""), sortedSet(size/10).board("")) })
}

func compareSizes(b *testing.B, whole, tenth ranking) {
	big, small := startTiebreak(b, serverCore, "--memory-only"), startTiebreak(b, serverCore, "--memory-only")
	whole.fill(b, big)
	tenth.fill(b, small)
	b.Run("Memory", func(b *testing.B) {
		settle()
		figures{
			tiebreak: big.held(b, resident) / float64(whole.size),
			"tenth":  small.held(b, resident) / float64(tenth.size),
		}.report(b, "B/member")
	})
	work := func(name string, of func(ranking) load) {
		b.Run(name, func(b *testing.B) {
			compare(b, "ns/op", of(whole).contender(b, tiebreak, big), of(tenth).contender(b, "tenth", small))
		})
	}
	work("Write", ranking.updates)
	work("Rank", ranking.ranks)
	work("Score", ranking.scores)
	work("Top", ranking.tops)
}
