package bench

import (
	"bytes"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// BenchmarkViewers compares what a write to a busy board costs while 2,000 viewers
// follow its top, with what it costs while none does. All of the server's processor
// time counts, so the difference is what the writers lose on one core.
func BenchmarkViewers(b *testing.B) {
	const viewers = 2000
	pinSelf(b)
	s, board := startTiebreak(b, serverCore, "--memory-only", "--http", "127.0.0.1:0"), sortedSet(*members).board("")
	board.fill(b, s)
	writes := board.updates()
	writes.ops = 1_500_000 // A round must last for several events, whatever -members says.

	for _, rows := range []int{10, 100} {
		b.Run(fmt.Sprint("Top", rows), func(b *testing.B) {
			watched := func() float64 {
				a := s.watch(b, fmt.Sprintf("key=%s&rows=%d", board.key, rows), viewers)
				defer a.leave()
				s.awaitIdle(b)
				began, before := time.Now(), a.events.Load()
				cost := writes.on(b, s).processor
				rate := float64(a.events.Load()-before) / viewers / time.Since(began).Seconds()
				if rate < 1 || a.dropped.Load() > 0 {
					b.Fatalf("a viewer got %.2f events a second, and %d were dropped", rate, a.dropped.Load())
				}
				return cost
			}
			alone := func() float64 {
				s.awaitIdle(b)
				return writes.on(b, s).processor
			}
			compare(b, "ns/op", contender{tiebreak, watched}, contender{"unwatched", alone})
		})
	}
}

// An audience is the viewers of a live view.
type audience struct {
	conns           []net.Conn
	reading         sync.WaitGroup
	events, dropped atomic.Int64
}

// watch returns once each of the viewers has its first event.
func (s *server) watch(b *testing.B, query string, viewers int) *audience {
	a := new(audience)
	for range viewers {
		conn, err := net.Dial("tcp", s.httpAddr)
		must(b, err)
		_, err = fmt.Fprintf(conn, "GET /api/board/live?%s HTTP/1.1\r\nHost: %s\r\n\r\n", query, s.httpAddr)
		must(b, err)
		a.conns = append(a.conns, conn)
		a.reading.Go(func() { a.read(conn) })
	}
	await(b, "the viewers' first events", func() bool { return a.events.Load() >= int64(viewers) })
	return a
}

// read counts events without parsing them, which would take the processor from the writers.
func (a *audience) read(conn net.Conn) {
	for buffer := make([]byte, 32<<10); ; {
		n, err := conn.Read(buffer)
		if err != nil {
			a.dropped.Add(1)
			return
		}
		a.events.Add(int64(bytes.Count(buffer[:n], []byte("\n\n"))))
	}
}

func (a *audience) leave() {
	for _, conn := range a.conns {
		_ = conn.Close()
	}
	a.reading.Wait()
}
