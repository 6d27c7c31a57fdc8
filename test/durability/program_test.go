package durability

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A program is the path of the built tiebreak.
type program string

func TestProgram(t *testing.T) {
	p := program(casetest.Build(t))
	t.Run("killed, always", func(t *testing.T) { p.killUnderWriters(t, "always") })
	t.Run("killed, everysec", func(t *testing.T) { p.killUnderWriters(t, "everysec") })
	t.Run("killed during LB.ALTER", p.killDuringAlter)
	t.Run("killed during corrections", p.killDuringCorrections)
	t.Run("killed as a day leaves a window", p.killDuringEndOfDay)
	t.Run("full disk", p.fullDisk)
	t.Run("second process", p.secondProcess)
	t.Run("backup and restore", p.backupAndRestore)
	t.Run("bad backups", p.badBackups)
	t.Run("check and salvage", p.checkAndSalvage)
	t.Run("the manual's way back", p.followManual)
	t.Run("list", p.listKeepsKeysAsText)
	t.Run("going back on a node", p.goBackOnANode)
	t.Run("history", func(t *testing.T) { p.keepHistory(t, p.serve) })
	t.Run("history on a node", func(t *testing.T) { p.keepHistory(t, p.serveNode) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p program) serve(t *testing.T, flags ...string) (*casetest.Process, *casetest.Client) {
	server := casetest.Serve(t, string(p), flags...)
	return server, casetest.Dial(t, server.Addr())
}

// run runs a subcommand to its end, and checks its exit status.
func (p program) run(t *testing.T, status int, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(ctx, string(p), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != status || strings.Contains(errs.String(), "goroutine ") {
		t.Fatalf("%v: want status %d, got %v\n%.2000s%s", args, status, err, &out, &errs)
	}
	return out.String(), errs.String()
}

// fails runs a subcommand that must fail with a message that has all the words.
func (p program) fails(t *testing.T, args []string, words ...string) (stdout string) {
	t.Helper()
	stdout, stderr := p.run(t, 1, "", args...)
	contains(t, stderr, words...)
	return stdout
}

func contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

func expect(t *testing.T, c *casetest.Client, command, want string) {
	t.Helper()
	if got := c.Do(strings.Fields(command)...).String(); got != want {
		t.Errorf("%s: got %.200s, want %s", command, got, want)
	}
}

func serveArgs(dir string) []string {
	return []string{"serve", "--listen", "127.0.0.1:0", "--dir", dir}
}

func (p program) secondProcess(t *testing.T) {
	server, c := p.serve(t)
	p.fails(t, serveArgs(server.Dir), server.Dir, "in use by another process")
	p.fails(t, []string{"check", "--dir", server.Dir}, "in use by another process")
	expect(t, c, "SET k v", `"OK"`)
}

// A limit on the size of files stands in for a full disk.
func (p program) fullDisk(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no ulimit")
	}
	limited := filepath.Join(t.TempDir(), "limited")
	must(t, os.WriteFile(limited, []byte("#!/bin/sh\nulimit -f 256\nexec '"+p+"' \"$@\"\n"), 0o700))
	server, c := program(limited).serve(t)

	acknowledged := 0
	var reply casetest.Reply
	for ; acknowledged < 1000; acknowledged++ {
		if reply = c.Do("SET", strings.Repeat("k", acknowledged+1), strings.Repeat("v", 3000)); reply.Type == casetest.ErrorType {
			break
		}
	}
	contains(t, reply.Text, "READONLY", "file too large", "restart")
	contains(t, c.Do("DEL", "k").Text, "READONLY")
	contains(t, c.Do("INFO", "persistence").Text, "aof_last_write_status:err")
	size := casetest.Int(acknowledged).String()
	expect(t, c, "DBSIZE", size)
	p.run(t, 0, "", "backup", "-", "--server", server.Addr())

	server.Kill()
	_, c = p.serve(t, "--dir", server.Dir)
	expect(t, c, "DBSIZE", size)
	expect(t, c, "DEL k", "1")
}
