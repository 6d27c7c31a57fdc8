package casetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// patience is how long a server may take to start or stop.
const patience = 2 * time.Minute

// Build compiles the tiebreak program, and returns its path. Linking takes
// seconds, so share the result among subtests.
func Build(tb testing.TB) string {
	tb.Helper()
	program := filepath.Join(tb.TempDir(), "tiebreak.exe") // Windows needs the suffix
	build := exec.Command("go", "build", "-o", program, "github.com/tiebreakdb/tiebreak/cmd/tiebreak")
	if out, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("go build: %v\n%s", err, out)
	}
	return program
}

// A Process is "tiebreak serve" on a directory of its own.
type Process struct {
	// Dir is the data directory.
	Dir string

	tb      testing.TB
	program string
	flags   []string
	addr    string
	logPath string
	process *os.Process
	exited  chan struct{}
	status  int // set before exited is closed
}

var readyLine = regexp.MustCompile(`(?i)\bready\b.*?(127\.0\.0\.1:\d+).*\n`)

// Serve runs program on a free loopback port until the test ends.
func Serve(tb testing.TB, program string, flags ...string) *Process {
	tb.Helper()
	p := &Process{Dir: tb.TempDir(), tb: tb, program: program, flags: flags}
	tb.Cleanup(p.Kill)
	p.Restart()
	return p
}

// Addr returns the server's address, which each start changes.
func (p *Process) Addr() string { return p.addr }

// Kill ends the server with no warning, if it runs, and waits until it is gone.
func (p *Process) Kill() {
	if p.process != nil {
		_ = p.process.Kill() // fails only if it has ended already
		<-p.exited
	}
}

// Signal sends the server a signal.
func (p *Process) Signal(signal os.Signal) {
	p.tb.Helper()
	if err := p.process.Signal(signal); err != nil {
		p.tb.Fatal(err)
	}
}

// Wait waits until the server exits, and returns its status.
func (p *Process) Wait() int {
	p.tb.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.tb.Fatalf("the server did not exit:\n%s", p.Log())
	}
	return p.status
}

// Log returns what the server has printed since its last start.
func (p *Process) Log() string {
	p.tb.Helper()
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		p.tb.Fatal(err)
	}
	return string(log)
}

// Restart kills the server, starts it again and waits until it is ready.
func (p *Process) Restart() {
	p.tb.Helper()
	p.Kill()
	log, err := os.Create(filepath.Join(p.tb.TempDir(), "log"))
	if err != nil {
		p.tb.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(p.program, append([]string{"serve", "--listen", "127.0.0.1:0", "--dir", p.Dir}, p.flags...)...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		p.tb.Fatal(err)
	}
	exited := make(chan struct{})
	p.process, p.exited, p.logPath = cmd.Process, exited, log.Name()
	go func() {
		_ = cmd.Wait() // it may be meant to be killed
		p.status = cmd.ProcessState.ExitCode()
		close(exited)
	}()
	p.awaitReady(log.Name())
}

func (p *Process) awaitReady(logPath string) {
	p.tb.Helper()
	for deadline, waiting := time.After(patience), true; ; {
		log, err := os.ReadFile(logPath)
		if match := readyLine.FindSubmatch(log); match != nil {
			p.addr = string(match[1])
			return
		}
		if err != nil || !waiting {
			p.tb.Fatalf("the server did not get ready (%v):\n%s", err, log)
		}
		select {
		case <-p.exited:
			waiting = false
		case <-deadline:
			waiting = false
		case <-time.After(2 * time.Millisecond):
		}
	}
}
