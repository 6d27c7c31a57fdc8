// Package redistest starts a real Redis for the tests and benchmarks that
// compare with one, and finds the programs that come with it.
//
// A test whose peer is not installed is skipped. With the environment variable
// TIEBREAK_TEST_REQUIRE_PEERS set, as in CI, it fails instead.
package redistest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// oldestMajor is the first version whose replies Tiebreak follows.
const oldestMajor = 8

var majorVersion = regexp.MustCompile(`(\d+)\.\d+\.\d+`)

// Missing ends a test that lacks a peer: as skipped or, where peers are
// required, as failed.
func Missing(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("TIEBREAK_TEST_REQUIRE_PEERS") != "" {
		tb.Fatalf("%s, and TIEBREAK_TEST_REQUIRE_PEERS is set", reason)
	}
	tb.Skip(reason)
}

// Program returns the path of a Redis program, such as redis-cli, of version 8
// or later. If PATH has none, it ends the test as Missing does.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name+" is not on PATH")
	}
	out, err := exec.Command(path, "--version").Output()
	version := majorVersion.FindSubmatch(out)
	if err != nil || version == nil {
		tb.Fatalf("%s --version printed %q: %v", path, out, err)
	}
	if major, _ := strconv.Atoi(string(version[1])); major < oldestMajor {
		Missing(tb, fmt.Sprintf("%s is version %s, and %d or later is needed", path, version[0], oldestMajor))
	}
	return path
}

// Start runs an empty redis-server on a free loopback port until the test
// ends, and returns its address. It saves nothing, unless flags say otherwise.
func Start(tb testing.TB, flags ...string) string {
	tb.Helper()
	return Launch(tb, []string{Program(tb, "redis-server")}, flags...).Addr
}

// A Server is a running Redis, or a program that takes the same flags.
type Server struct {
	Addr string
	PID  int

	process *os.Process
	exited  chan struct{}
}

// Launch is Start for any command that leads to such a server, for example
// {"taskset", "-c", "0", "valkey-server"}. Flags override the defaults.
func Launch(tb testing.TB, command []string, flags ...string) *Server {
	tb.Helper()
	dir := tb.TempDir()
	// Another process may take the port between our finding it and its use.
	for attempt := 1; ; attempt++ {
		server, err := launch(command, dir, flags)
		if err == nil {
			tb.Cleanup(server.Stop)
			return server
		}
		if attempt == 3 {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			tb.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, log)
		}
	}
}

func launch(command []string, dir string, flags []string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	log, err := os.Create(filepath.Join(dir, "log"))
	if err := errors.Join(err, listener.Close()); err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(command[0], command[1:]...)
	cmd.Args = append(cmd.Args, "--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", "")
	cmd.Args = append(cmd.Args, flags...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	server := &Server{Addr: listener.Addr().String(), PID: cmd.Process.Pid, process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(server.exited)
	}()
	if err := server.awaitReady(log.Name()); err != nil {
		server.Stop()
		return nil, err
	}
	return server, nil
}

// awaitReady watches the log rather than the port, where a stranger that won
// the race for it would answer too.
func (s *Server) awaitReady(logPath string) error {
	deadline := time.After(2 * time.Minute)
	for {
		log, err := os.ReadFile(logPath)
		if err != nil || strings.Contains(string(log), "Ready to accept connections") {
			return err
		}
		select {
		case <-s.exited:
			return errors.New("the server exited before it was ready")
		case <-deadline:
			return errors.New("the server did not get ready")
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// Stop kills the server and waits until it is gone. It may be called again.
func (s *Server) Stop() {
	_ = s.process.Kill()
	<-s.exited
}
