package casetest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience is how long a server may take before it counts as hung.
const patience = 2 * time.Minute

// A Client is one RESP2 connection. Unlike a client library, it sends nothing
// of its own, never retries, and shows replies as they came.
type Client struct {
	tb   testing.TB
	conn net.Conn
	in   *bufio.Reader
}

// Dial connects to a server until the test ends.
func Dial(tb testing.TB, addr string) *Client {
	tb.Helper()
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = conn.Close() })
	return &Client{tb, conn, bufio.NewReader(conn)}
}

// Do sends a command and returns its reply. A broken connection ends the test.
func (c *Client) Do(command ...string) Reply {
	c.tb.Helper()
	return c.Pipeline(command)[0]
}

// Pipeline sends all the commands in one write, and then reads their replies.
func (c *Client) Pipeline(commands ...[]string) []Reply {
	c.tb.Helper()
	var out []byte
	for _, command := range commands {
		out = fmt.Appendf(out, "*%d\r\n", len(command))
		for _, word := range command {
			out = fmt.Appendf(out, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	_ = c.conn.SetDeadline(time.Now().Add(patience)) // the write reports a closed connection
	_, err := c.conn.Write(out)
	replies := make([]Reply, len(commands))
	for i, command := range commands {
		if err == nil {
			replies[i], err = c.read()
		}
		if err != nil {
			c.tb.Fatalf("%.200s: %v", Join(command), err)
		}
	}
	return replies
}

func (c *Client) read() (Reply, error) {
	line, err := c.in.ReadString('\n')
	if err != nil {
		return Nil, err
	}
	text := strings.TrimSuffix(line[1:], "\r\n")
	n, err := strconv.Atoi(text)
	switch mark := line[0]; {
	case mark == '+':
		return String(text), nil
	case mark == '-':
		return Error(text), nil
	case err != nil || !strings.ContainsRune(":$*", rune(mark)):
		return Nil, fmt.Errorf("%q is not RESP2", line)
	case mark == ':':
		return Int(n), nil
	case n < 0:
		return Nil, nil
	case mark == '$':
		bulk := make([]byte, n+len("\r\n"))
		_, err := io.ReadFull(c.in, bulk)
		return String(string(bulk[:n])), err
	}
	items := make([]Reply, n)
	for i := range items {
		if items[i], err = c.read(); err != nil {
			return Nil, err
		}
	}
	return Array(items...), nil
}
