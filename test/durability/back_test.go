package durability

import (
	"bytes"
	"errors"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

func stop(t *testing.T, server *casetest.Process) {
	t.Helper()
	conn, err := net.Dial("tcp", server.Addr())
	must(t, err)
	defer func() { _ = conn.Close() }()
	_, err = conn.Write([]byte("SHUTDOWN\r\n"))
	must(t, err)
	if status := server.Wait(); status != 0 {
		t.Fatalf("status %d:\n%s", status, server.Log())
	}
}

// followManual runs the commands of the manual's section, and compares what they print.
func (p program) followManual(t *testing.T) {
	server, c := p.serve(t, "--manual-clock")
	for _, command := range []string{
		"LB.CLOCK 2026-03-01T09:00:00Z", "LB.CREATE arena BY score DESC", "SAVE", "LB.WRITE arena ann SET score 5",
		"LB.CLOCK 2026-03-01T09:30:00Z", "LB.WRITE arena bob SET score 7", "FLUSHALL", "SET later 1",
	} {
		if reply := c.Do(strings.Fields(command)...); reply.Type == casetest.ErrorType {
			t.Fatal(reply.Text)
		}
	}
	stop(t, server)

	manual, err := os.ReadFile("../../docs/recovery.md")
	must(t, err)
	_, section, _ := strings.Cut(string(manual), "### I flushed the wrong database")
	section, _, _ = strings.Cut(section, "\n#")
	rescued := filepath.Join(t.TempDir(), "rescued")
	paths := strings.NewReplacer("--dir data", "--dir "+server.Dir, "rescued", rescued)
	var served *casetest.Client
	for _, step := range regexp.MustCompile("\\$ tiebreak (.*)\n([^`$]*)").FindAllStringSubmatch(section, -1) {
		command, pattern, _ := strings.Cut(paths.Replace(step[1]), " | grep ")
		args := strings.Fields(command)
		if args[0] == "serve" {
			_, served = p.serve(t, append(args[1:], "--manual-clock")...)
			continue
		}
		out, _ := p.run(t, 0, "", args...)
		got := strings.Join(slices.DeleteFunc(strings.Split(out, "\n"), func(line string) bool { return !strings.Contains(line, pattern) }), "\n")
		if want := paths.Replace(step[2]); !slices.Equal(strings.Fields(got), strings.Fields(want)) {
			t.Errorf("%s printed\n%s\nand the manual has\n%s", step[1], got, want)
		}
	}
	if served == nil {
		t.Fatal("the steps serve nothing")
	}
	expect(t, served, "LB.TOP arena -1", `[[1,"bob","7"],[2,"ann","5"]]`)
	expect(t, served, "DBSIZE", "1")
}

func (p program) listKeepsKeysAsText(t *testing.T) {
	server, c := p.serve(t, "--manual-clock")
	c.Do("LB.CLOCK", "2026-03-01T09:00:00Z")
	c.Do("MSET", "plain:1", "secret", "a; FLUSHALL\n9  \x1b[2J\u202e\xff\"", "secret", "", "secret", "王", "secret")
	for _, command := range []string{
		"SELECT 3", "MULTI", "ZINCRBY z 1 secret", "ZINCRBY z 1 secret", "ZUNIONSTORE u 2 z y", "FLUSHDB", "EXEC", "LB.ERASE secret",
	} {
		c.Do(strings.Fields(command)...)
	}
	server.Kill()
	got, _ := p.run(t, 0, "", "check", "--dir", server.Dir, "--list")
	want := `1  2026-03-01T09:00:00.000Z  LB.CLOCK
2  2026-03-01T09:00:00.000Z  MSET plain:1 "a; FLUSHALL\n9  \x1b[2J\u202e\xff\"" "" "王"
3  2026-03-01T09:00:00.000Z  ZINCRBY z (database 3) (2 times); ZUNIONSTORE u z y (database 3); FLUSHDB (database 3)
4  2026-03-01T09:00:00.000Z  LB.ERASE (database 3)
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// recordBefore returns the number of the record before the one that has a command.
func (p program) recordBefore(t *testing.T, dir, command string) string {
	t.Helper()
	list, _ := p.run(t, 0, "", "check", "--dir", dir, "--list")
	match := regexp.MustCompile(`(?m)^(\d+) .*  ` + command + `$`).FindStringSubmatch(list)
	if match == nil {
		t.Fatalf("%s is not in:\n%s", command, list)
	}
	number, err := strconv.Atoi(match[1])
	must(t, err)
	return strconv.Itoa(number - 1)
}

// expectSalvaged salvages a directory, and reads the keys a, b and c from the result.
func (p program) expectSalvaged(t *testing.T, dir, want string, flags ...string) (stdout string) {
	t.Helper()
	salvaged := filepath.Join(t.TempDir(), "salvaged")
	stdout, _ = p.run(t, 0, "", append([]string{"check", "--dir", dir, "--salvage", salvaged}, flags...)...)
	server, c := p.serve(t, "--dir", salvaged)
	expect(t, c, "MGET a b c", want)
	server.Kill()
	return stdout
}

// serveNode starts a cluster of one node, and waits until it leads.
func (p program) serveNode(t *testing.T, flags ...string) (*casetest.Process, *casetest.Client) {
	server, _ := p.serve(t, append(flags, "--node", "a", "--cluster", "a="+clustertest.FreeAddress(t))...)
	return server, awaitLeader(t, server)
}

func awaitLeader(t *testing.T, server *casetest.Process) *casetest.Client {
	c := casetest.Dial(t, server.Addr())
	clustertest.Eventually(t, func() error {
		if info := c.Do("INFO").Text; !strings.Contains(info, "role:master") || !strings.Contains(info, "loading:0") {
			return errors.New("the node does not lead")
		}
		return nil
	})
	return c
}

func (p program) goBackOnANode(t *testing.T) {
	server, c := p.serveNode(t)
	for _, command := range []string{"SET a saved", "SAVE", "SET b logged", "SET c doomed", "FLUSHALL"} {
		expect(t, c, command, `"OK"`)
	}
	stop(t, server)
	server.Restart() // to have a look
	expect(t, awaitLeader(t, server), "DBSIZE", "0")
	contains(t, server.Log(), "loading the snapshot")
	stop(t, server)

	dir := server.Dir
	p.expectSalvaged(t, dir, `["saved","logged","doomed"]`, "--until", p.recordBefore(t, dir, "FLUSHALL"))
	p.fails(t, []string{"check", "--dir", dir, "--salvage", t.TempDir(), "--until", "1"}, "earliest point is record "+p.recordBefore(t, dir, "SET b"))
	beforeC := p.recordBefore(t, dir, "SET c")

	// The newest snapshot and NODE are lost, and the log is damaged.
	image := readImage(t, dir)
	delete(image, "NODE")
	delete(image, "raft-0000000000000003.db")
	for name, content := range image {
		image[name] = bytes.Replace(content, []byte("doomed"), []byte("dooned"), 1)
	}
	must(t, image.Place(dir))
	contains(t, p.fails(t, []string{"check", "--dir", dir}, "NODE", "--salvage"), "DAMAGED", ".wal", "Any later records are lost")
	contains(t, p.expectSalvaged(t, dir, `["saved","logged",null]`), "as of record "+beforeC)
	p.expectSalvaged(t, dir, `["saved",null,null]`, "--until", p.recordBefore(t, dir, "SET b"))
}

func (p program) keepHistory(t *testing.T, serve func(*testing.T, ...string) (*casetest.Process, *casetest.Client)) {
	server, c := serve(t, "--keep-history", "1h")
	for _, command := range []string{"SET a 1", "SAVE", "SET b 2", "FLUSHALL", "SAVE", "SET c 3", "SAVE", "SAVE", "SET c 4"} {
		expect(t, c, command, `"OK"`)
	}
	server.Restart()
	contains(t, server.Log(), "replaying the log")
	server.Kill()
	p.expectSalvaged(t, server.Dir, `["1","2",null]`, "--until", p.recordBefore(t, server.Dir, "FLUSHALL"))
	out, _ := p.run(t, 0, "", "check", "--dir", server.Dir)
	contains(t, out, "No damage", "can go back as far as record")
}
