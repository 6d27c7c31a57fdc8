package bench

import (
	"strconv"
	"testing"
	"time"
)

// settle lets servers give free memory back. Redis's allocator takes ten seconds.
func settle() { time.Sleep(11 * time.Second) }

// held returns a server's resident or peak bytes, less those it had when empty.
func (s *server) held(b *testing.B, field string) float64 { return s.bytes(b, field) - s.empty }

// reportMemory reports what the servers hold for each of n things, and the most
// that they have held.
func reportMemory(b *testing.B, n int, unit string, servers ...*server) {
	now, peak := figures{}, figures{}
	for _, s := range servers {
		now[s.name] = s.held(b, resident) / float64(n)
		peak[s.name] = s.held(b, peakResident) / float64(n)
	}
	now.report(b, unit)
	peak.note(b, "peak-"+unit)
}

// churn fills the servers, and then makes as many updates as there are members.
func (r ranking) churn(b *testing.B, servers ...*server) {
	r.fill(b, servers...)
	updates := r.updates()
	updates.ops = r.size
	for _, s := range servers {
		if r.uuids {
			s.feed(b, r.size, r.update)
		} else {
			updates.on(b, s)
		}
		r.checkSize(b, s)
	}
}

// thin deletes nine members in ten, from all over the ranking.
func (r ranking) thin(b *testing.B, servers ...*server) {
	deleted := r.size / 10 * 9
	for _, s := range servers {
		s.feed(b, deleted, func(i int) []string { return []string{"ZREM", r.key, r.name(i/9*10 + i%9)} })
		s.expect(b, strconv.Itoa(r.size-deleted), "ZCARD", r.key)
	}
}

// BenchmarkMemory compares resident sizes. A board of three terms stands beside
// the peers' sorted set, which holds only the first.
func BenchmarkMemory(b *testing.B) {
	set := sortedSet(*members)
	board := set.board("")
	peers := startPeers(b)
	withSet := append([]*server{startTiebreak(b, serverCore, "--memory-only")}, peers...)
	ourBoard := startTiebreak(b, serverCore, "--memory-only")
	withBoard := append([]*server{ourBoard}, peers...)
	report := func(name string, size int, servers []*server) {
		b.Run(name, func(b *testing.B) { reportMemory(b, size, "B/member", servers...) })
	}

	set.churn(b, withSet...)
	board.churn(b, ourBoard)
	settle()
	report("SortedSet", set.size, withSet)
	report("Board", set.size, withBoard)

	set.thin(b, withSet...)
	board.thin(b, ourBoard)
	settle()
	report("ThinnedSortedSet", set.size/10, withSet)
	report("ThinnedBoard", set.size/10, withBoard)
}

// BenchmarkMemoryOfUUIDs has a sorted set whose members are UUIDs.
func BenchmarkMemoryOfUUIDs(b *testing.B) {
	set := sortedSet(*members)
	set.uuids = true
	servers := append(startPeers(b), startTiebreak(b, serverCore, "--memory-only"))
	set.churn(b, servers...)
	settle()
	reportMemory(b, set.size, "B/member", servers...)
}

// BenchmarkMemoryOfSmallSets has the same members in sorted sets of ten.
func BenchmarkMemoryOfSmallSets(b *testing.B) {
	all, sets := sortedSet(*members), *members/10
	servers := append(startPeers(b), startTiebreak(b, serverCore, "--memory-only"))
	for _, s := range servers {
		s.feed(b, 10*sets, func(i int) []string {
			one := all
			one.key = "set:" + strconv.Itoa(i/10)
			return one.add(i)
		})
		s.expect(b, strconv.Itoa(sets), "DBSIZE")
		s.expect(b, "10", "ZCARD", "set:0")
	}
	settle()
	reportMemory(b, sets, "B/set", servers...)
}
