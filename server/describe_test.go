package server_test

import (
	"cmp"
	"os/exec"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestCommandIntrospection(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		talk(t, c, `
			COMMAND INFO nope -> [null]
			COMMAND DOCS nope -> []
			COMMAND LIST FILTERBY PATTERN ZREVRAN? -> ["zrevrank"]
			COMMAND LIST nope -> error: ERR syntax error
			COMMAND GETKEYS MSET a 1 b 2 -> ["a","b"]
			COMMAND GETKEYS BZPOPMIN a b 0 -> ["a","b"]
			COMMAND GETKEYS ZUNIONSTORE a 2 b c WEIGHTS 1 2 -> ["a","b","c"]
			COMMAND GETKEYS MEMORY USAGE a -> ["a"]
			COMMAND GETKEYS ZUNION 5 a -> error: ERR Invalid arguments specified for command
			COMMAND GETKEYS PING -> error: ERR The command has no key arguments
			COMMAND GETKEYS GET -> error: ERR Invalid number of arguments specified for command
			COMMAND GETKEYS nope -> error: ERR Invalid command specified`)
		c.Do("HELLO", "3")
		if all, docs := c.Do("COMMAND").Items, c.Do("COMMAND", "DOCS").Items; len(all) < 100 || len(docs) != 2*len(all) {
			t.Errorf("%d commands, and %d items of docs", len(all), len(docs))
		}
	})
}

// Clients route and retry by a command's arity, its keys and whether it writes.
func TestCommandsAreDeclaredAsInRedis(t *testing.T) {
	ours := servertest.Start(t, server.Options{}).Dial()
	theirs := servertest.Dial(t, redistest.Start(t))
	declaration := func(info servertest.Reply) string {
		fields := info.Items
		text := fields[1].Text + " " + fields[3].Text + " " + fields[4].Text + " " + fields[5].Text
		for _, flag := range []string{"write", "denyoom", "blocking", "movablekeys"} {
			if strings.Contains(fields[2].Raw, "+"+flag+"\r\n") {
				text += " " + flag
			}
		}
		return text
	}
	different := map[string]string{
		"function|flush": "-2 0 0 0",                   // Here it changes nothing.
		"eval":           "-3 0 0 0 write movablekeys", // It is logged, whatever the script does.
		"evalsha":        "-3 0 0 0 write movablekeys",
		"script|load":    "3 0 0 0 denyoom", // A loaded script is never evicted.
	}
	for _, name := range ours.Do("COMMAND", "LIST").Items {
		inRedis := theirs.Do("COMMAND", "INFO", name.Text).Items[0]
		if inRedis.Null {
			continue
		}
		want := cmp.Or(different[name.Text], declaration(inRedis))
		if got := declaration(ours.Do("COMMAND", "INFO", name.Text).Items[0]); got != want {
			t.Errorf("%s: got %s, want %s", name.Text, got, want)
		}
	}
}

func TestHelpOfRedisCLI(t *testing.T) {
	host, port, _ := strings.Cut(servertest.Start(t, server.Options{}).Addr, ":")
	cli := exec.Command(redistest.Program(t, "redis-cli"), "-h", host, "-p", port)
	cli.Stdin = strings.NewReader("help watch\n")
	out, err := cli.CombinedOutput()
	for _, want := range []string{"key [key ...]", "Makes the next transaction run only if"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("no %q in %q (%v)", want, out, err)
		}
	}
}
