package server_test

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestPipelineKeepsItsOrder(t *testing.T) {
	exchanges := [][2]string{
		{"SET k 1", `"OK"`},
		{"SET k", "error: ERR wrong number of arguments for 'set' command"},
		{"INCR k", "2"},
		{"ZADD z 1e999999999 a", "error: ERR value is not a valid float"},
		{"GET k", `"2"`},
		{"nope", "error: ERR unknown command 'nope'"},
		{"SELECT 1", `"OK"`},
		{"GET k", "null"},
		{"SELECT 0", `"OK"`},
		{"MEMORY USAGE none", "null"},
		{"MEMORY nope none", "error: ERR unknown subcommand 'nope'. Try MEMORY HELP."},
		{"DEL k", "1"},
	}
	var round string
	for _, exchange := range exchanges {
		round += servertest.Encode(strings.Fields(exchange[0])...)
	}
	// A pipe delivers each write by itself, so commands are cut at every byte.
	for _, piece := range []int{1, 13, 1 << 20} {
		c := dialPipe(t, servertest.Start(t, server.Options{}))
		for chunk := range slices.Chunk([]byte(round+round), piece) {
			c.Write(string(chunk))
		}
		for _, exchange := range slices.Concat(exchanges, exchanges) {
			expectReply(t, c, exchange[1])
		}
	}
}

// A pipeListener gives the server one end of a pipe for each client.
type pipeListener struct {
	net.Listener
	ends chan net.Conn
}

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case end := <-l.ends:
		return end, nil
	default:
		return l.Listener.Accept()
	}
}

func dialPipe(t *testing.T, s *servertest.Server) *servertest.Client {
	client, end := net.Pipe()
	ends := make(chan net.Conn, 1)
	ends <- end
	s.Listen(func(l net.Listener) net.Listener { return pipeListener{l, ends} })
	return servertest.NewClient(t, client)
}

func TestWholePipelineBeforeAnyRead(t *testing.T) {
	const commands = 20_000
	s := servertest.Start(t, server.Options{})
	padding := strings.Repeat("x", 1000)
	var pipeline strings.Builder
	for i := range commands {
		pipeline.WriteString(servertest.Encode("SET", "k", strconv.Itoa(i)+padding) + "GET k\r\n")
	}
	for _, c := range []*servertest.Client{s.Dial(), dialPipe(t, s)} {
		c.Write(pipeline.String())
		for i := range commands {
			if set, get := c.Read(), c.Read(); set.Text != "OK" || get.Text != strconv.Itoa(i)+padding {
				t.Fatalf("round %d: %q, %.20q", i, set.Raw, get.Raw)
			}
		}
	}
}

func TestPipelinesDoNotAllocate(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	c.Do("ZADD", "z", "1", "a", "2", "b")
	round := servertest.Encode("zadd", "z", "1", "a") + servertest.Encode("ZREVRANK", "z", "a") + "ZSCORE z b\r\n"
	pipeline := []byte(strings.Repeat(round, 10) + "PING\r\nMULTI\r\n" + round + "EXEC\r\n")
	answers := ":0\r\n:1\r\n$1\r\n2\r\n"
	want := strings.Repeat(answers, 10) + "+PONG\r\n+OK\r\n" + strings.Repeat("+QUEUED\r\n", 3) + "*3\r\n" + answers
	expectNoAllocations(t, c, pipeline, want)
}

// expectNoAllocations sends a pipeline many times, and expects the same replies.
func expectNoAllocations(t *testing.T, c *servertest.Client, pipeline []byte, want string) {
	t.Helper()
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes pools drop what they hold")
	}
	got := make([]byte, len(want))
	allocs := testing.AllocsPerRun(200, func() {
		_, _ = c.Conn.Write(pipeline) // The read reports a failure.
		if _, err := io.ReadFull(c.Conn, got); err != nil || string(got) != want {
			t.Fatalf("got %q, %v", got, err)
		}
	})
	if allocs > 0 {
		t.Errorf("%v allocations for each pipeline", allocs)
	}
}

// A fakeLog applies batches at once, until it is told to refuse or to wait.
type fakeLog struct {
	db               *core.DB
	commits          atomic.Int64
	noWrites, noRead atomic.Bool
	gate             sync.RWMutex // commits wait while it is locked
}

func serveFakeLog(t *testing.T) (*servertest.Server, *fakeLog) {
	log := &fakeLog{db: core.New(core.Options{})}
	log.db.Start(log)
	t.Cleanup(func() { _ = log.db.Close() })
	return servertest.Serve(t, (*engine.DB)(log.db), server.Options{}), log
}

func (l *fakeLog) Commit(_ context.Context, b *core.Batch) error {
	l.commits.Add(1)
	l.gate.RLock()
	defer l.gate.RUnlock()
	err := l.Writable()
	if err == nil {
		l.db.Apply(b)
	}
	return err
}

func (l *fakeLog) Writable() error {
	if l.noWrites.Load() {
		return fault.New(fault.ErrReadOnly, "the disk is full")
	}
	return nil
}

func (l *fakeLog) Confirm(context.Context) error {
	if l.noRead.Load() {
		return errors.New("no majority")
	}
	return nil
}

func (*fakeLog) Close() error { return nil }

func TestPipelineIsCommittedInBoundedBatches(t *testing.T) {
	s, log := serveFakeLog(t)
	c := dialPipe(t, s)
	for commands, want := range map[int]int64{100: 1, 3000: 4} {
		log.commits.Store(0)
		c.Write(strings.Repeat("DEL k\n", commands))
		for range commands {
			c.Read()
		}
		// The first read of a quiet connection takes only what fits a small buffer.
		if got := log.commits.Load(); got != want {
			t.Errorf("%d commands took %d commits, want %d", commands, got, want)
		}
	}
}

func TestReadsGoOnWhenTheLogRefusesWrites(t *testing.T) {
	const refused = "error: READONLY the disk is full"
	s, log := serveFakeLog(t)
	c := s.Dial()
	c.Do("SET", "k", "1")
	log.noWrites.Store(true)
	c.Write("GET k\r\nINCR k\r\nGET\r\nGET k\r\n")
	for _, want := range []string{`"1"`, refused, "error: ERR wrong number of arguments for 'get' command", `"1"`} {
		expectReply(t, c, want)
	}
	talk(t, c, `
		MULTI -> "OK"
		GET k -> "QUEUED"
		INCR k -> "QUEUED"
		EXEC -> `+refused)

	log.noRead.Store(true)
	c.Write("GET k\r\nINCR k\r\nPING\r\n")
	for _, want := range []string{"error: ERR no majority", refused, `"PONG"`} {
		expectReply(t, c, want)
	}
}

func TestCloseFinishesTheCommandUnderWay(t *testing.T) {
	s, log := serveFakeLog(t)
	idle, writer := s.Dial(), s.Dial()
	blocked := blockInTurn(t, s.Dial, "BZPOPMIN z 0")[0]
	log.gate.Lock()
	before := log.commits.Load()
	writer.Send("INCR", "k")
	eventually(t, "the write has reached the log", func() bool { return log.commits.Load() > before })

	closed := make(chan error)
	go func() { closed <- s.Close() }()
	if got := idle.Rest() + blocked.Rest(); got != "" {
		t.Errorf("the other clients got %q", got)
	}
	select {
	case <-closed:
		t.Fatal("Close did not wait")
	default:
	}
	log.gate.Unlock()
	if got, err := writer.Rest(), <-closed; got != ":1\r\n" || err != nil {
		t.Errorf("the writer got %q, and Close %v", got, err)
	}
}
