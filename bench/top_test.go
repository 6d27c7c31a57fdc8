package bench

import (
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// BenchmarkTopUnderWrites compares the processor time that a read of the top 100
// adds to ten random writes, some of which land in the top.
func BenchmarkTopUnderWrites(b *testing.B) {
	set := sortedSet(*members)
	board := set.board("")
	peers := startPeers(b)
	ours := startTiebreak(b, serverCore, "--memory-only")
	set.fill(b, append([]*server{ours}, peers...)...)
	board.fill(b, ours)

	for _, work := range []struct {
		name string
		ours ranking
	}{{"ZREVRANGE", set}, {"LB.TOP", board}} {
		b.Run(work.name, func(b *testing.B) {
			contenders := []contender{work.ours.topUnderWrites(b, ours)}
			for _, peer := range peers {
				contenders = append(contenders, set.topUnderWrites(b, peer))
			}
			compare(b, "ns/op", contenders...)
		})
	}
}

// updatesSent counts each server's writes, so that none repeats an earlier one.
var updatesSent = map[*server]int{}

// topUnderWrites enters a server with the time of pipelines of writes and reads,
// less that of the same pipelines with no reads. The two take short turns, so
// that a slow spell of the machine falls on both.
func (r ranking) topUnderWrites(b *testing.B, s *server) contender {
	const writesPerRead, readsPerPipeline, pipelinesPerTurn = 10, 3, 4
	const readsPerTurn = readsPerPipeline * pipelinesPerTurn * connections
	senders := make([]sender, connections)
	for i := range senders {
		senders[i].Client = servertest.Dial(b, s.addr)
	}
	// turn returns the time of some pipelines on each connection, for each ten writes.
	turn := func(reads int) float64 {
		commands := func(i int) []string {
			if i%(writesPerRead+reads) == writesPerRead {
				return r.topCommand()
			}
			updatesSent[s]++
			return r.update(updatesSent[s])
		}
		return s.measure(readsPerTurn, func() {
			for range pipelinesPerTurn {
				for i := range senders {
					senders[i].send(b, commands, 0, readsPerPipeline*(writesPerRead+reads))
				}
				for i := range senders {
					senders[i].receive(b)
				}
			}
		}).processor
	}
	turns := max(1, roundSize()/2/(readsPerTurn*writesPerRead))
	return contender{s.name, func() (cost float64) {
		for range turns {
			// In this order, what one turn leaves to the next falls on both kinds alike.
			cost += (turn(1) - turn(0) - turn(0) + turn(1)) / 2 / float64(turns)
		}
		return cost
	}}
}
