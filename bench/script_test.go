package bench

import (
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// BenchmarkScript compares the processor time of a script that adds to a member's
// score and returns its rank.
func BenchmarkScript(b *testing.B) {
	const source = "redis.call('ZINCRBY', KEYS[1], ARGV[1], ARGV[2]) return redis.call('ZREVRANK', KEYS[1], ARGV[2])"
	set := sortedSet(*members)
	servers := append([]*server{startTiebreak(b, serverCore, "--memory-only")}, startPeers(b)...)
	set.fill(b, servers...)

	for _, work := range []struct {
		name  string
		depth int
	}{{"pipelined", pipeline}, {"single", 1}} {
		b.Run(work.name, func(b *testing.B) {
			var contenders []contender
			for _, s := range servers {
				digest := servertest.Dial(b, s.addr).Do("SCRIPT", "LOAD", source).Text
				command := []string{"EVALSHA", digest, "1", set.key, random, set.prefix + random}
				l := load{command: command, ops: roundSize() / 4, depth: work.depth, below: set.size, where: loadCore}
				contenders = append(contenders, l.contender(b, s.name, s))
			}
			compare(b, "ns/op", contenders...)
		})
	}
}
