package bench

import (
	"strings"
	"testing"
)

// BenchmarkTemplate compares a board that passes for a sorted set with a plain sorted set
// of Tiebreak's own. Both get the same ZADDs, and "tiebreak" is the board.
func BenchmarkTemplate(b *testing.B) {
	set := sortedSet(*members)
	plain := startTiebreak(b, serverCore, "--memory-only")
	plain.name = "set"
	set.fill(b, plain)
	board := startTiebreak(b, serverCore, "--memory-only")
	board.do(b, append([]string{"LB.TEMPLATE", "SET", ""}, strings.Fields("BY score DESC ZSET")...)...)
	board.feed(b, set.size, set.add)
	board.expect(b, plain.do(b, "ZCARD", set.key).JSON(), "LB.COUNT", set.key)
	set.checkUpdates(b, plain, board)

	b.Run("ZADD", func(b *testing.B) {
		compare(b, "ns/op", set.updates().contender(b, board.name, board), set.updates().contender(b, plain.name, plain))
	})
	b.Run("Memory", func(b *testing.B) {
		settle()
		reportMemory(b, set.size, "B/member", board, plain)
	})
}
