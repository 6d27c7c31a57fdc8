package serve

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// A program is the path of the built tiebreak.
type program string

func TestProgram(t *testing.T) {
	p := program(casetest.Build(t))
	t.Run("signals", p.signals)
	t.Run("SHUTDOWN", p.shutdown)
	t.Run("memory only", p.memoryOnly)
	t.Run("data from the future", p.dataFromTheFuture)
	t.Run("environment", p.environment)
	t.Run("failed starts", p.failedStarts)
	t.Run("help", p.help)
	t.Run("password", p.password)
	t.Run("TLS", p.tls)
	t.Run("max memory", p.maxMemory)
	t.Run("more clients than descriptors", p.moreClientsThanDescriptors)
	t.Run("more visitors than descriptors", p.moreVisitorsThanDescriptors)
}

func (p program) serve(t *testing.T, flags ...string) (*casetest.Process, *servertest.Client) {
	t.Helper()
	server := casetest.Serve(t, string(p), flags...)
	return server, servertest.Dial(t, server.Addr())
}

// run runs the program to its end, and returns all that it printed.
func (p program) run(t *testing.T, args ...string) (output string, status int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(p), args...)
	out, _ := cmd.CombinedOutput() // The status tells.
	return string(out), cmd.ProcessState.ExitCode()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// file writes a file of the test's own, and returns its path.
func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

// matches returns the last group of a pattern that must be in text.
func matches(t *testing.T, text, pattern string) string {
	t.Helper()
	groups := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if groups == nil {
		t.Fatalf("no %s in:\n%.2000s", pattern, text)
	}
	return groups[len(groups)-1]
}

// expect checks how the reply to a command starts.
func expect(t *testing.T, c *servertest.Client, command, want string) {
	t.Helper()
	if got := c.Do(strings.Fields(command)...).JSON(); !strings.HasPrefix(got, want) {
		t.Errorf("%s: got %.200s, want %s", command, got, want)
	}
}

func httpAddr(t *testing.T, server *casetest.Process) string {
	t.Helper()
	return matches(t, server.Log(), `msg=ready .* http=(\S+)`)
}
