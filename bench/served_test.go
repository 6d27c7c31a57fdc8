package bench

import "testing"

// BenchmarkServed compares processor time for each command, in memory only.
func BenchmarkServed(b *testing.B) {
	set := sortedSet(*members)
	board := set.board("")
	peers := startPeers(b)
	ours := startTiebreak(b, serverCore, "--memory-only")
	all := append([]*server{ours}, peers...)
	set.fill(b, all...)
	set.checkUpdates(b, all...)
	board.fill(b, ours)
	board.checkUpdates(b, ours)

	for _, work := range []struct {
		name         string
		ours, theirs load
	}{
		{"ZADD", set.updates(), set.updates()},
		{"ZREVRANK", set.ranks(), set.ranks()},
		{"ZSCORE", set.scores(), set.scores()},
		{"ZREVRANGE", set.tops(), set.tops()},
		{"Unpipelined", set.updates().unpipelined(), set.updates().unpipelined()},
		{"LB.WRITE", board.updates(), set.updates()},
		{"LB.RANK", board.ranks(), set.ranks()},
		{"LB.TOP", board.tops(), set.tops()},
	} {
		b.Run(work.name, func(b *testing.B) {
			contenders := []contender{work.ours.contender(b, tiebreak, ours)}
			for _, peer := range peers {
				contenders = append(contenders, work.theirs.contender(b, peer.name, peer))
			}
			compare(b, "ns/op", contenders...)
		})
	}
}
