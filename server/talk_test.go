package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// talk plays a script with one exchange on each line: an inline command, "->",
// and the exact reply in the form of Reply.JSON.
func talk(t *testing.T, c *servertest.Client, script string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		command, want, _ := strings.Cut(strings.TrimSpace(line), " -> ")
		c.Write(command + "\r\n")
		if got := strings.TrimSpace(c.Read().JSON()); got != want {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
}

// expectReply reads the next reply.
func expectReply(t *testing.T, c *servertest.Client, want string) {
	t.Helper()
	if got := c.Read().JSON(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// likeRedis runs a test on Tiebreak and, to show that what it expects is what
// Redis does, on Redis.
func likeRedis(t *testing.T, password string, test func(t *testing.T, dial func() *servertest.Client)) {
	t.Run("tiebreak", func(t *testing.T) {
		test(t, servertest.Start(t, server.Options{Password: password}).Dial)
	})
	t.Run("redis", func(t *testing.T) {
		addr := redistest.Start(t, "--requirepass", password)
		test(t, func() *servertest.Client { return servertest.Dial(t, addr) })
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// infoField returns the value of one line of INFO.
func infoField(c *servertest.Client, name string) string {
	_, rest, _ := strings.Cut(c.Do("INFO", "everything").Text, "\r\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r\n")
	return value
}
