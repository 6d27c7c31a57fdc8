package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// A process is watched from outside, through Linux's /proc, so that every
// server is measured by the same rule.
type process int

func needProc(b *testing.B) {
	if _, err := os.Stat("/proc/self/schedstat"); err != nil {
		b.Skip("a server's processor time and memory are read from Linux's /proc")
	}
}

// status returns a field of the process's status, or "" once it has exited.
func (p process) status(field string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p))
	_, rest, _ := strings.Cut(string(text), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// The fields of status that size reads.
const (
	resident     = "VmRSS"
	peakResident = "VmHWM"
)

// size returns a field of the status in bytes.
func (p process) size(field string) (float64, error) {
	kilobytes, err := strconv.ParseFloat(strings.TrimSuffix(p.status(field), " kB"), 64)
	return kilobytes * 1024, err
}

// processorTime returns how long all threads have run, in the kernel too.
func (p process) processorTime() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p))
	for _, thread := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}

// awaitIdle returns when the process has no more work in the background. The
// allowance is for heartbeats, which a node of a group never stops sending.
func (p process) awaitIdle(b *testing.B) {
	const window = 250 * time.Millisecond
	await(b, "a server to fall idle", func() bool {
		before := p.processorTime()
		time.Sleep(window)
		return p.processorTime()-before < window/10
	})
}

// A placement says which cores a program runs on.
type placement int

const (
	serverCore placement = iota
	loadCore
	anyCore
)

// cores returns the cores of each placement, or nil if programs cannot be pinned.
var cores = sync.OnceValue(func() []string {
	allowed := process(os.Getpid()).status("Cpus_allowed_list")
	numbers := regexp.MustCompile(`\d+`).FindAllString(allowed, -1)
	if _, err := exec.LookPath("taskset"); err != nil || len(numbers) < 2 || runtime.NumCPU() < 2 {
		return nil
	}
	return []string{serverCore: numbers[0], loadCore: numbers[len(numbers)-1], anyCore: allowed}
})

// words returns the command line that runs a program there.
func (p placement) words(program ...string) []string {
	if cores() == nil {
		return program
	}
	return append([]string{"taskset", "-c", cores()[p]}, program...)
}

func (p placement) command(program ...string) *exec.Cmd {
	words := p.words(program...)
	return exec.Command(words[0], words[1:]...)
}

// patience is how long a program or a server may take before it counts as hung.
const patience = 5 * time.Minute

// launch starts a command. wait returns when it has ended, and fails if it did.
func launch(b *testing.B, cmd *exec.Cmd) (wait func()) {
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	must(b, cmd.Start())
	timer := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	return func() {
		defer timer.Stop()
		if err := cmd.Wait(); err != nil {
			b.Fatalf("%s: %v\n%s", cmd, err, &out)
		}
	}
}

func run(b *testing.B, cmd *exec.Cmd) { launch(b, cmd)() }

// pinSelf keeps this process, as the load, off the server's core until b ends.
func pinSelf(b *testing.B) {
	if cores() == nil {
		return
	}
	move := func(to placement) {
		// It fails for a thread that ends meanwhile, which does no harm.
		_ = exec.Command("taskset", "-a", "-p", "-c", cores()[to], strconv.Itoa(os.Getpid())).Run()
	}
	move(loadCore)
	b.Cleanup(func() { move(anyCore) })
}
