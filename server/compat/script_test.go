package compat_test

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// TestScriptsGiveRedisReplies runs each line of a file as a script on both servers.
func TestScriptsGiveRedisReplies(t *testing.T) {
	scripts, err := os.ReadFile("testdata/scripts.txt")
	if err != nil {
		t.Fatal(err)
	}
	ours, redis := startBoth(t)
	for _, protocol := range []string{"2", "3"} {
		w := newTwin(t, ours, redis, protocol)
		for line := range strings.Lines(string(scripts)) {
			command := []string{"EVAL", strings.TrimSpace(line), "1", "key", "first", "7"}
			if got, want := w.ours.Do(command...), w.redis.Do(command...); got.Raw != want.Raw {
				t.Errorf("RESP%s: %s ours: %q\nRedis: %q", protocol, line, got.Raw, want.Raw)
			}
		}
	}
}

// relay is a script that calls its arguments as a command.
const relay = "return redis.pcall(unpack(ARGV))"

// notRelayed has commands that scripts may not call. Redis allows OBJECT and WAIT, whose replies
// depend on the node, and it checks the others' arguments before it refuses them.
var notRelayed = []string{"OBJECT", "WAIT", "MULTI", "EXEC", "DISCARD", "WATCH", "UNWATCH"}

// commandOrScript returns a random command, which at times a script calls.
func (g *generator) commandOrScript() []string {
	command := g.command()
	if g.IntN(6) == 0 && !slices.Contains(notRelayed, strings.ToUpper(command[0])) {
		return append([]string{pick(g, []string{"EVAL", "EVAL", "EVAL", "EVAL_RO"}), relay, "0"}, command...)
	}
	return command
}

// relayed returns the command that a script of commandOrScript calls, or else command itself.
func relayed(command []string) []string {
	if len(command) > 3 && command[1] == relay {
		return command[3:]
	}
	return command
}
