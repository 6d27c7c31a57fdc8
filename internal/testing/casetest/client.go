package casetest

import (
	"bufio"
	"bytes"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// A Client is a servertest.Client that speaks RESP2 alone, and gives replies in
// the form in which cases compare them.
type Client struct {
	tb   testing.TB
	conn *servertest.Client
}

// Dial connects to a server until the test ends.
func Dial(tb testing.TB, addr string) *Client {
	tb.Helper()
	return &Client{tb, servertest.Dial(tb, addr)}
}

// Do sends a command and returns its reply. A broken connection ends the test.
func (c *Client) Do(command ...string) Reply {
	c.tb.Helper()
	return c.Pipeline(command)[0]
}

// Pipeline sends all the commands in one write, and then reads their replies.
func (c *Client) Pipeline(commands ...[]string) []Reply {
	c.tb.Helper()
	var out strings.Builder
	for _, command := range commands {
		out.WriteString(servertest.Encode(command...))
	}
	c.conn.Write(out.String())
	replies := make([]Reply, len(commands))
	for i, command := range commands {
		reply, err := c.conn.TryRead()
		if err != nil {
			c.tb.Fatalf("%.200s: %v", Join(command), err)
		}
		replies[i] = convert(c.tb, reply)
	}
	return replies
}

// ParseRESP reads a reply from its bytes.
func ParseRESP(tb testing.TB, raw []byte) Reply {
	tb.Helper()
	reply, err := servertest.ReadReply(bufio.NewReader(bytes.NewReader(raw)))
	if err != nil || len(reply.Raw) != len(raw) {
		tb.Fatalf("%.200q is not one reply (%v)", raw, err)
	}
	return convert(tb, reply)
}

func convert(tb testing.TB, r servertest.Reply) Reply {
	switch kind := r.Raw[0]; {
	case strings.IndexByte("+-:$*", kind) < 0:
		tb.Fatalf("%.200q is not RESP2", r.Raw)
	case r.Null:
		return Nil
	case kind == '-':
		return Error(r.Text)
	case kind == ':':
		return Reply{Type: IntType, Text: r.Text}
	case kind != '*':
		return String(r.Text)
	}
	items := make([]Reply, len(r.Items))
	for i, item := range r.Items {
		items[i] = convert(tb, item)
	}
	return Array(items...)
}
