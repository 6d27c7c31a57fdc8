// Package compat_test holds the server to Redis: to the replies of a real
// redis-server, to the promises of its manual, and to its clients.
package compat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

type reply = servertest.Reply

// send sends commands in one write, so that they tend to share a batch.
func send(c *servertest.Client, pipeline ...[]string) {
	var out strings.Builder
	for _, command := range pipeline {
		out.WriteString(servertest.Encode(command...))
	}
	c.Write(out.String())
}

// A session runs commands whose words hold no spaces.
type session struct {
	*servertest.Client
	t *testing.T
}

func newSession(t *testing.T) session {
	return session{servertest.Start(t, server.Options{}).Dial(), t}
}

// each runs a command, which has one %d, for from up to but excluding to.
func (s session) each(format string, from, to int) {
	s.t.Helper()
	var pipeline [][]string
	for i := from; i < to; i++ {
		pipeline = append(pipeline, strings.Fields(fmt.Sprintf(format, i)))
	}
	send(s.Client, pipeline...)
	for range pipeline {
		if err := s.Read().Err(); err != nil {
			s.t.Fatalf("%s: %v", format, err)
		}
	}
}

// do ends the test if the command fails.
func (s session) do(format string, args ...any) reply {
	s.t.Helper()
	command := fmt.Sprintf(format, args...)
	r := s.Do(strings.Fields(command)...)
	if r.Err() != nil {
		s.t.Fatalf("%.100s: %v", command, r.Err())
	}
	return r
}

// expect compares a command's reply, as a case would write it.
func (s session) expect(command, want string) {
	s.t.Helper()
	if got := s.Do(strings.Fields(command)...).JSON(); got != want {
		s.t.Errorf("%s\n got %.200s\nwant %s", command, got, want)
	}
}
