package server_test

import (
	"bytes"
	"log/slog"
	"net"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/stats"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A dropLog is a server's log, which counts the readers that are disconnected.
type dropLog struct {
	dropped atomic.Int64
	first   atomic.Pointer[string] // the first such line
}

func (l *dropLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("had stopped reading")) {
		l.first.CompareAndSwap(nil, new(string(line)))
		l.dropped.Add(1)
	}
	return len(line), nil
}

func (l *dropLog) droppedFirst(c *servertest.Client) bool {
	line := l.first.Load()
	return line != nil && strings.Contains(*line, "client="+c.Conn.LocalAddr().String()+" ")
}

// startLimited starts a server with that much room below its memory limit.
func startLimited(t *testing.T, room int64) (s *servertest.Server, limit int64, log *dropLog) {
	log, limit = new(dropLog), emptyHeap(t)+room
	s = servertest.Start(t, server.Options{MaxMemory: limit, Logger: slog.New(slog.NewTextHandler(log, nil))})
	s.SetStallTime(time.Hour)
	return s, limit, log
}

func TestStalledReadersAreDroppedAndGetNoWriteRefused(t *testing.T) {
	for _, read := range []string{"LB.TOP b -1", "LB.EXPORT b", "ZUNION 1 z", "LB.BACKUP START"} {
		t.Run(read, func(t *testing.T) {
			s, limit, log := startLimited(t, 20<<20)
			writer, key := s.Dial(), "b"
			if read[0] == 'Z' {
				key = "z"
			}
			fillWide(t, writer, key)
			// Each reader keeps a version of its own, until together they have more than the limit.
			var readers []*servertest.Client
			for paged.Pinned() <= limit {
				if int64(len(readers)) > limit/(4<<20) {
					t.Fatalf("%d readers pin only %d bytes", len(readers), paged.Pinned())
				}
				c := s.Dial()
				c.Write("PING\r\n" + read + "\r\n")
				c.Read()
				eventually(t, "the read has started", func() bool {
					calls := stats.Of(s).Commands
					return calls["lb.top"]+calls["lb.export"]+calls["zunion"]+calls["lb.backup|start"] > uint64(len(readers))
				})
				readers = append(readers, c)
				fillWide(t, writer, key)
			}
			// A short read goes on. A long one waits, and so sees a later write.
			dumper := s.Dial()
			dumper.Write("LB.DUMP START missing\r\n")
			late := startReading(t, s, "ZREVRANGEBYSCORE "+key+" +inf 6000\r\nPING")
			talk(t, writer, "ZRANGE "+key+" 1 0 -> []\nZREMRANGEBYRANK "+key+" -1 -1 -> 1")
			if stats.Of(s).Commands["lb.dump|start"] > 0 {
				t.Error("a dump did not wait")
			}
			rows := make(chan int)
			go func() {
				reply, _ := late.TryRead() // After an error it has no rows.
				rows <- len(reply.Items)
			}()
			s.SetStallTime(200 * time.Millisecond)
			if got := <-rows; got != wideRows-6001 {
				t.Errorf("the read that waited got %d rows", got)
			}
			expectReply(t, late, `"PONG"`)
			eventually(t, "the readers are within the limit", func() bool { return paged.Pinned()+s.HeldByReaders() <= limit })
			// The kernel's buffers decide which reader seems to have stopped first.
			first := slices.IndexFunc(readers, log.droppedFirst)
			if first < 0 {
				t.Fatal("the log does not begin with a stalled reader")
			}
			if rest := readers[first].Rest(); len(rest) >= wideRows*1000 {
				t.Errorf("a dropped reader got %d bytes", len(rest))
			}
			if key == "z" { // One union and its version are over the limit by themselves.
				eventually(t, "all the unions are dropped", func() bool { return log.dropped.Load() == int64(len(readers)) })
			} else if dropped := log.dropped.Load(); dropped >= int64(len(readers)) {
				t.Errorf("all %d readers are dropped", dropped)
			}
		})
	}
}

func TestUnreadRepliesMakeWayForWrites(t *testing.T) {
	s, limit, log := startLimited(t, 16<<20)
	writer := s.Dial()
	writer.Do("SET", "k", strings.Repeat("x", 100<<10))
	stalled := startReading(t, s, strings.Repeat("GET k\r\nPING\r\n", 160))
	eventually(t, "replies are queued", func() bool { return s.HeldByReaders() > 11<<20 })
	// The limit is on the process, where earlier tests may still be freeing memory.
	for i := 0; liveHeap() < limit+4<<20; i++ {
		if err := writer.Do("SET", strconv.Itoa(i), strings.Repeat("x", 1<<20)).Err(); err != nil {
			t.Fatal(err)
		}
	}
	s.SetStallTime(0)
	eventually(t, "the stalled client is dropped", func() bool { return log.dropped.Load() == 1 && s.HeldByReaders() == 0 })
	if got := strings.Count(stalled.Rest(), "+PONG"); got >= 160 {
		t.Errorf("the stalled client got all %d replies", got)
	}
}

// A slowConn reads a little at a time, until hurry is set.
type slowConn struct {
	net.Conn
	hurry *atomic.Bool
}

func (c slowConn) Read(p []byte) (int, error) {
	if !c.hurry.Load() {
		time.Sleep(time.Millisecond)
	}
	return c.Conn.Read(p[:min(len(p), 1<<10)])
}

func TestReaderThatKeepsReadingGetsItsWholeReply(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows how much of what the kernel holds a client has taken")
	}
	// Whatever readers hold is over this limit. The data is written past the server.
	filler := servertest.Start(t, server.Options{})
	fillWide(t, filler.Dial(), "b")
	log, hurry := new(dropLog), new(atomic.Bool)
	s := servertest.Serve(t, filler.DB, server.Options{MaxMemory: 1, Logger: slog.New(slog.NewTextHandler(log, nil))})
	s.SetStallTime(time.Second)
	slow := servertest.NewClient(t, slowConn{startReading(t, s, "LB.TOP b -1").Conn, hurry})
	startReading(t, s, "LB.EXPORT b")
	rows := make(chan int)
	go func() {
		reply, _ := slow.TryRead() // After an error it has no rows.
		rows <- len(reply.Items)
	}()
	eventually(t, "the stalled client is dropped", func() bool { return log.dropped.Load() > 0 })
	hurry.Store(true)
	if got := <-rows; got != wideRows || log.dropped.Load() != 1 {
		t.Errorf("the slow client got %d rows, and %d clients are dropped", got, log.dropped.Load())
	}
}
