package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// A server is a running Tiebreak, Redis or Valkey. It stops when the benchmark
// that started it ends.
type server struct {
	process
	name     string
	addr     string
	httpAddr string  // with --http
	stop     func()  // kills it
	empty    float64 // its resident bytes when it started
}

// binary returns the path of the real program, which it builds once.
func binary(b *testing.B) string {
	path := filepath.Join(scratch, "tiebreak")
	if _, err := os.Stat(path); err != nil {
		build := exec.Command("go", "build", "-o", path, "../cmd/tiebreak")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		run(b, build)
	}
	return path
}

var readyLine = regexp.MustCompile(`msg=ready address=(\S+) (?:http=(\S+) )?`)

func startTiebreak(b *testing.B, where placement, flags ...string) *server {
	needProc(b)
	log, err := os.Create(filepath.Join(b.TempDir(), "log"))
	must(b, err)
	defer func() { _ = log.Close() }()
	cmd := where.command(append([]string{binary(b), "serve", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Stderr = log
	must(b, cmd.Start())
	s := &server{process: process(cmd.Process.Pid), name: tiebreak, stop: sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})}
	b.Cleanup(s.stop)
	await(b, "the server to start", func() bool {
		exited := strings.HasPrefix(s.status("State"), "Z")
		text, err := os.ReadFile(log.Name())
		must(b, err)
		if exited {
			b.Fatalf("%s exited:\n%s", cmd, text)
		}
		if ready := readyLine.FindSubmatch(text); ready != nil {
			s.addr, s.httpAddr = string(ready[1]), string(ready[2])
		}
		return s.addr != ""
	})
	s.empty = s.bytes(b, resident)
	return s
}

// startPeer starts "redis" or "valkey", which saves nothing unless flags say so.
func startPeer(b *testing.B, name string, where placement, flags ...string) *server {
	needProc(b)
	peer := redistest.Launch(b, where.words(redistest.Program(b, name+"-server")), flags...)
	s := &server{process: process(peer.PID), name: name, addr: peer.Addr, stop: peer.Stop}
	s.empty = s.bytes(b, resident)
	return s
}

// peerNames returns Redis's name, and Valkey's if it is installed.
func peerNames() []string {
	if _, err := exec.LookPath("valkey-server"); err != nil {
		return []string{"redis"}
	}
	return []string{"redis", "valkey"}
}

func startPeers(b *testing.B) (peers []*server) {
	for _, name := range peerNames() {
		peers = append(peers, startPeer(b, name, serverCore))
	}
	return peers
}

func (s *server) bytes(b *testing.B, field string) float64 {
	size, err := s.size(field)
	must(b, err)
	return size
}

// do sends one command on a connection of its own, and fails on an error.
func (s *server) do(b *testing.B, command ...string) servertest.Reply {
	c := servertest.Dial(b, s.addr)
	defer func() { _ = c.Conn.Close() }()
	reply := c.Do(command...)
	if err := reply.Err(); err != nil {
		b.Fatalf("%s: %q: %v", s.name, command, err)
	}
	return reply
}

// expect fails unless a command gets the reply, which is written as JSON.
func (s *server) expect(b *testing.B, want string, command ...string) {
	if got := s.do(b, command...).JSON(); got != want {
		b.Fatalf("%s: %q:\n got %s\nwant %s", s.name, command, got, want)
	}
}

func await(b *testing.B, what string, done func() bool) {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("gave up waiting for %s", what)
		}
	}
}
