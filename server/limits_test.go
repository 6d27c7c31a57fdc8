package server_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/memory"
	"github.com/tiebreakdb/tiebreak/internal/stats"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// liveHeap returns the bytes in use, with pools emptied.
func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	return memory.Used()
}

// emptyHeap is liveHeap once the data of earlier tests is gone. The runtime can keep a
// stopped timer, and with it a closed server, until the timer was due.
func emptyHeap(t *testing.T) (bytes int64) {
	t.Helper()
	eventually(t, "the data of earlier tests is freed", func() bool {
		bytes = liveHeap()
		return bytes < 2<<20
	})
	return bytes
}

func TestProtocolErrorClosesOnlyItsConnection(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	bystander := s.Dial()
	for input, want := range map[string]string{
		"*1\r\n$9223372036854775807\r\n": "invalid bulk length",
		"*1\r\n$-2\r\n":                  "invalid bulk length",
		"*9223372036854775807\r\n":       "invalid multibulk length",
		"*1\r\n\r\n":                     "expected '$', got ' '",
		strings.Repeat("x ", 32<<10+1):   "too big inline request",
		"ECHO \"a\r\n":                   "unbalanced quotes",
	} {
		c := s.Dial()
		c.Write("SET before 1\r\n" + input)
		if got := c.Rest(); !strings.HasPrefix(got, "+OK\r\n-ERR Protocol error: "+want) || strings.Count(got, "\n") != 2 {
			t.Errorf("%.40q: got %q, want OK and %s", input, got, want)
		}
		talk(t, bystander, `DEL before -> 1`)
	}
}

func TestLongInlineLineIsRefusedBeforeItsEnd(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	_, _ = io.WriteString(c.Conn, "RPUSH"+strings.Repeat(" x", 100_000)) // The server may hang up first.
	if got := c.Rest(); got != "" && !strings.Contains(got, "too big inline request") {
		t.Errorf("got %q", got)
	}
}

func TestBlankLinesAreSkipped(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	c.Write(strings.Repeat("\r\n\n*0\r\n", 500_000))
	talk(t, c, `PING -> "PONG"`)
}

func TestHTTPRequestIsNotExecuted(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	for _, head := range []string{"POST / HTTP/1.1\r\n", "PUT / HTTP/1.1\r\nhost: localhost\r\n", "MULTI\r\nPOST / HTTP/1.1\r\n"} {
		c := s.Dial()
		c.Write(head + "Content-Length: 15\r\n\r\nSET k v\r\nEXEC\r\n")
		if got := c.Rest(); strings.Count(got, "\n") != strings.Count(head, "\n")-1 {
			t.Errorf("%q: got %q", head, got)
		}
	}
	talk(t, s.Dial(), `EXISTS k -> 0`)
}

func TestDeclaredLengthsTakeNoMemory(t *testing.T) {
	const clients = 20
	s := servertest.Start(t, server.Options{})
	before := emptyHeap(t)
	for range clients {
		c := s.Dial()
		c.Write("PING\r\n*4194304\r\n$67108864\r\nx")
		c.Read()
	}
	if each := (liveHeap() - before) / clients; each > 128<<10 {
		t.Errorf("each client holds %d bytes", each)
	}
}

func TestIdleClientsHoldNoBuffers(t *testing.T) {
	const clients = 100
	s := servertest.Start(t, server.Options{})
	before := emptyHeap(t)
	for i := range clients {
		size := 100
		if i%50 == 0 {
			size = 6 << 20
		}
		if got := len(s.Dial().Do("ECHO", strings.Repeat("x", size)).Text); got != size {
			t.Fatalf("got %d bytes back of %d", got, size)
		}
	}
	// The test's own end of each connection is counted too.
	eventually(t, "an idle client takes under 16 KiB", func() bool { return (liveHeap()-before)/clients < 16<<10 })
}

func TestClientThatNeverReadsIsClosed(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	s.SetMaxUnread(1 << 20)
	bystander := s.Dial()
	bystander.Do("SET", "k", strings.Repeat("x", 100<<10))
	for name, input := range map[string]string{
		"one batch":    strings.Repeat("GET k\r\n", 1000),
		"many batches": strings.Repeat("GET k\r\nPING\r\n", 1000),
		"transaction":  "MULTI\r\n" + strings.Repeat("GET k\r\nPING\r\n", 1000) + "EXEC\r\n",
	} {
		c := s.Dial()
		c.Do("PING")
		c.Write(input)
		eventually(t, "the client of "+name+" is closed", func() bool { return stats.Of(s).Clients == 1 })
	}
	for range 20 {
		if got := len(bystander.Do("GET", "k").Text); got != 100<<10 {
			t.Fatalf("a client that reads got %d bytes", got)
		}
	}
}

func TestReplyIsNotBuiltFarAheadOfItsReader(t *testing.T) {
	const limit, rows = 64 << 10, 256
	s := servertest.Start(t, server.Options{ManualClock: true})
	s.SetMaxUnread(limit)
	c, among := s.Dial(), "LB.AMONG texts "+strconv.Itoa(rows)
	talk(t, c, `
		LB.CREATE texts BY score DESC FIELD text TEXT -> "OK"
		LB.CREATE daily BY score DESC PERIOD day -> "OK"
		LB.CLOCK 2500-01-01T00:00:00Z -> "OK"`)
	for i := range rows {
		c.Do("LB.WRITE", "texts", strconv.Itoa(i), "SET", "text", strings.Repeat("x", 64<<10))
		among += " " + strconv.Itoa(i)
	}
	// Each reply has about 16 MiB.
	for _, command := range []string{"LB.TOP texts -1", among, "LB.PERIODS daily"} {
		before := liveHeap()
		c := startReading(t, s, command+"\r\nQUIT")
		eventually(t, "the reply waits", func() bool { return s.HeldByReaders() > 0 })
		taken := liveHeap() - before
		if got := len(c.Rest()); got < 10<<20 || taken > 4<<20 {
			t.Errorf("%.20s: took %d bytes, and sent %d", command, taken, got)
		}
	}
}

func TestStrangerThatNeverReadsIsClosedSooner(t *testing.T) {
	s := servertest.Start(t, server.Options{Password: "sesame"})
	c := s.Dial()
	c.Do("PING")
	_, _ = io.WriteString(c.Conn, strings.Repeat("PING\n", 1<<20)) // The server hangs up on 34 MB of errors.
	eventually(t, "the client is closed", func() bool { return stats.Of(s).Clients == 0 })
}

func TestLimitOnClients(t *testing.T) {
	s := servertest.Start(t, server.Options{MaxClients: 2})
	first, second := s.Dial(), s.Dial()
	if got := s.Dial().Rest(); got != "-ERR max number of clients reached\r\n" {
		t.Errorf("the third client: %q", got)
	}
	second.Do("QUIT")
	eventually(t, "a client has left", func() bool { return stats.Of(s).Clients == 1 })
	talk(t, s.Dial(), `PING -> "PONG"`)
	if got := infoField(first, "rejected_connections"); got != "1" {
		t.Errorf("rejected_connections is %s", got)
	}
}

// A starvedListener has no file descriptors left until a given time.
type starvedListener struct {
	net.Listener
	until    time.Time
	failures atomic.Int64
}

func (l *starvedListener) Accept() (net.Conn, error) {
	if l.failures.Load() == 0 || time.Now().Before(l.until) {
		l.failures.Add(1)
		return nil, &net.OpError{Op: "accept", Net: "tcp", Err: os.NewSyscallError("accept", syscall.EMFILE)}
	}
	return l.Listener.Accept()
}

func TestLackOfDescriptorsIsWaitedOut(t *testing.T) {
	starved := &starvedListener{until: time.Now().Add(200 * time.Millisecond)}
	addr := servertest.Start(t, server.Options{}).Listen(func(l net.Listener) net.Listener {
		starved.Listener = l
		return starved
	})
	talk(t, servertest.Dial(t, addr), `PING -> "PONG"`)
	if n := starved.failures.Load(); n > 20 {
		t.Errorf("Accept was tried %d times: the server spins", n)
	}
}

func TestMemoryLimit(t *testing.T) {
	const oom = "error: OOM command not allowed when used memory > 'maxmemory'."
	s := servertest.Start(t, server.Options{MaxMemory: emptyHeap(t) + 16<<20})
	c, early := s.Dial(), s.Dial()
	talk(t, early, `
		MULTI -> "OK"
		SET queued 1 -> "QUEUED"`)
	value, stored := strings.Repeat("x", 16<<10), 0
	for c.Do("SET", strconv.Itoa(stored), value).Err() == nil {
		stored++
		if stored > 2000 {
			t.Fatal("twice the limit was stored")
		}
	}
	if stored < 800 {
		t.Errorf("only %d values of 16 KiB fit in 16 MiB", stored)
	}
	// The limit is on the process, so this keeps it passed whatever else is freed.
	ballast := make([]byte, 4<<20)
	talk(t, early, `EXEC -> error: EXECABORT Transaction discarded because of: `+strings.TrimPrefix(oom, "error: "))
	talk(t, c, fmt.Sprintf(`
		ZADD z 1 a -> %s
		DBSIZE -> %d
		DEL 0 -> 1
		MULTI -> "OK"
		SET k v -> %[1]s
		DISCARD -> "OK"`, oom, stored))
	c.Write("FLUSHALL\r\nSET k v\r\n")
	expectReply(t, c, `"OK"`)
	expectReply(t, c, `"OK"`)
	runtime.KeepAlive(ballast)
}
