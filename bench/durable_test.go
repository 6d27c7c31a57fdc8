package bench

import (
	"regexp"
	"testing"
	"time"
)

var saving = regexp.MustCompile(`(rdb_bgsave_in_progress|aof_rewrite_in_progress|aof_rewrite_scheduled):1`)

// awaitSaved returns when the server is writing no snapshot.
func (s *server) awaitSaved(b *testing.B) {
	await(b, "a snapshot", func() bool {
		time.Sleep(20 * time.Millisecond)
		return !saving.MatchString(s.do(b, "INFO", "persistence").Text)
	})
}

// wallContender enters a server with the time that passes under the load.
func (l load) wallContender(b *testing.B, name string, s *server) contender {
	return contender{name, func() float64 {
		defer s.awaitSaved(b) // which would slow the next contender
		return l.on(b, s).wall
	}}
}

// BenchmarkDurable compares writes that are synced before their replies, by the
// wall clock. Every server takes snapshots or rewrites its log as it sees fit.
func BenchmarkDurable(b *testing.B) {
	var servers []*server
	for _, name := range peerNames() {
		servers = append(servers, startPeer(b, name, serverCore, "--appendonly", "yes", "--appendfsync", "always"))
	}
	servers = append(servers, startTiebreak(b, serverCore, "--dir", b.TempDir(), "--sync", "always"))
	set := sortedSet(*members)
	set.fill(b, servers...)
	for _, s := range servers {
		s.awaitSaved(b)
	}
	writes := func(name string, l load) {
		b.Run(name, func(b *testing.B) {
			var contenders []contender
			for _, s := range servers {
				contenders = append(contenders, l.wallContender(b, s.name, s))
			}
			compare(b, "ns/op", contenders...)
		})
	}
	pipelined := set.updates()
	pipelined.ops /= 2
	writes("Pipelined", pipelined)
	writes("Unpipelined", pipelined.unpipelined())
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// BenchmarkStart compares the time from a start to the first right answer, from
// a snapshot that is in the system's cache.
func BenchmarkStart(b *testing.B) {
	set := sortedSet(*members)
	var contenders []contender
	for _, name := range append(peerNames(), tiebreak) {
		dir := b.TempDir()
		start := func() *server {
			if name == tiebreak {
				return startTiebreak(b, serverCore, "--dir", dir)
			}
			return startPeer(b, name, serverCore, "--dir", dir)
		}
		s := start()
		set.fill(b, s)
		s.do(b, "SAVE")
		s.stop()
		contenders = append(contenders, contender{name, func() float64 {
			began := time.Now()
			s := start()
			defer s.stop()
			s.do(b, set.rankCommand(set.name(0))...)
			took := time.Since(began)
			set.check(b, s)
			return milliseconds(took)
		}})
	}
	compare(b, "ms", contenders...)
}
