package bench

import (
	"bytes"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

const viewers = 2000

// BenchmarkViewers reports what 2,000 viewers of one live view cost a server on one core.
func BenchmarkViewers(b *testing.B) {
	pinSelf(b)
	s, board := startTiebreak(b, serverCore, "--memory-only", "--http", "127.0.0.1:0"), sortedSet(*members).board("")
	board.fill(b, s)

	// Writes has all of the server's processor time for each write to a busy board.
	// The difference is about as small as the machine's noise, so it takes more rounds.
	b.Run("Writes", func(b *testing.B) {
		writes, costs := board.updates(), samples{}
		writes.ops = 1_000_000 // A round must last for several events, whatever -members says.
		writes.on(b, s)        // The first round is unlike the others.
		for range 2**rounds + 1 {
			s.whileWatched(b, board.key, 10, func() { costs.add(tiebreak, writes.on(b, s).processor) })
			s.awaitIdle(b)
			costs.add("unwatched", writes.on(b, s).processor)
		}
		costs.medians().report(b, "ns/op")
	})

	// The others have the share of the core that viewers take, with just enough writes
	// to keep the view changing.
	for _, rows := range []int{10, 100} {
		b.Run(fmt.Sprint("Top", rows), func(b *testing.B) {
			c := servertest.Dial(b, s.addr)
			s.whileWatched(b, board.key, rows, func() {
				cost := s.measure(1, func() {
					for i := range 40 {
						must(b, c.Do(board.write(0, [3]int{board.size + i})...).Err())
						time.Sleep(100 * time.Millisecond)
					}
				})
				figures{tiebreak: 100 * cost.processor / cost.wall}.note(b, "%")
			})
		})
	}
}

// whileWatched runs work while the viewers follow the top of a board, and checks that they kept up.
func (s *server) whileWatched(b *testing.B, key string, rows int, work func()) {
	a := s.watch(b, fmt.Sprintf("key=%s&rows=%d", key, rows))
	defer a.leave()
	s.awaitIdle(b)
	began, before := time.Now(), a.events.Load()
	work()
	rate := float64(a.events.Load()-before) / viewers / time.Since(began).Seconds()
	if rate < 1 || a.dropped.Load() > 0 {
		b.Fatalf("a viewer got %.2f events a second, and %d were dropped", rate, a.dropped.Load())
	}
}

// An audience is the viewers of a live view.
type audience struct {
	conns           []net.Conn
	reading         sync.WaitGroup
	events, dropped atomic.Int64
}

// watch returns once each of the viewers has its first event.
func (s *server) watch(b *testing.B, query string) *audience {
	a := new(audience)
	for range viewers {
		conn, err := net.Dial("tcp", s.httpAddr)
		must(b, err)
		_, err = fmt.Fprintf(conn, "GET /api/board/live?%s HTTP/1.1\r\nHost: %s\r\n\r\n", query, s.httpAddr)
		must(b, err)
		a.conns = append(a.conns, conn)
		a.reading.Go(func() { a.read(conn) })
	}
	await(b, "the viewers' first events", func() bool { return a.events.Load() >= viewers })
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
