package test

import (
	"errors"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// An inProcess is a server in the test's own process, where the race detector
// and coverage see it.
type inProcess struct {
	t           *testing.T
	dir         string
	manualClock bool
	builds      state.BuildPolicy

	db     *engine.DB
	server *server.Server
	addr   string
	served chan error
}

func startInProcess(t *testing.T, manualClock bool) *inProcess {
	s := &inProcess{t: t, dir: t.TempDir(), manualClock: manualClock}
	s.start()
	t.Cleanup(s.stop)
	return s
}

func (s *inProcess) Addr() string { return s.addr }

// Restart goes on from a copy of the files as a crash would leave them, so the
// log is replayed.
func (s *inProcess) Restart() {
	crashed := s.t.TempDir()
	s.must(os.CopyFS(crashed, os.DirFS(s.dir)))
	s.dir = crashed
	s.reopen()
}

// reopen stops in good order, which writes a snapshot, and starts again.
func (s *inProcess) reopen() {
	s.stop()
	s.start()
}

func (s *inProcess) start() {
	clock := time.Now
	if s.manualClock {
		clock = epoch
	}
	options := local.Defaults()
	options.SyncAlways, options.Logger = false, slog.New(slog.DiscardHandler)
	opened := core.New(core.Options{Clock: clock, Logger: options.Logger, Builds: s.builds})
	_, err := local.Open(s.dir, opened, options)
	s.must(err)
	db := (*engine.DB)(opened)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.db, s.addr, s.served = db, listener.Addr().String(), make(chan error, 1)
	s.server = server.New(db, server.Options{ManualClock: s.manualClock})
	go func() { s.served <- s.server.Serve(listener) }()
}

func (s *inProcess) stop() {
	if running := s.server; running != nil {
		err := errors.Join(running.Close(), <-s.served, s.db.Close())
		s.server = nil
		s.must(err)
	}
}

func (s *inProcess) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func epoch() time.Time { return time.Unix(0, 0) }

// startWithoutBackground serves a DB in memory that does nothing in the background,
// so that the test decides when periods are compacted.
func startWithoutBackground(t *testing.T) (*core.DB, *casetest.Client) {
	db := core.New(core.Options{Clock: epoch})
	if err := db.RaiseLevel(); err != nil {
		t.Fatal(err)
	}
	return db, casetest.Dial(t, servertest.Serve(t, (*engine.DB)(db), server.Options{ManualClock: true}).Addr)
}

func split(lines []string) (commands [][]string) {
	for _, line := range lines {
		commands = append(commands, strings.Fields(line))
	}
	return commands
}

// mustDo sends a pipeline that must get no error, and returns the last reply.
func mustDo(t *testing.T, c *casetest.Client, lines ...string) casetest.Reply {
	t.Helper()
	replies := c.Pipeline(split(lines)...)
	for i, reply := range replies {
		if reply.Type == casetest.ErrorType {
			t.Fatalf("%s: %v", lines[i], reply)
		}
	}
	return replies[len(replies)-1]
}

func expect(t *testing.T, c *casetest.Client, line, want string) {
	t.Helper()
	if got := c.Do(strings.Fields(line)...).String(); got != want {
		t.Errorf("%s\n got %s\nwant %s", line, got, want)
	}
}
