package servertest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience is how long a server may take before it counts as hung.
const patience = 2 * time.Minute

// A Client is one connection. It sends nothing of its own and never retries. A
// broken connection ends the test.
type Client struct {
	Conn net.Conn
	in   *bufio.Reader
	tb   testing.TB
}

// Dial connects to addr until the test ends.
func Dial(tb testing.TB, addr string) *Client {
	tb.Helper()
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		tb.Fatal(err)
	}
	return NewClient(tb, conn)
}

// NewClient talks over conn, and closes it when the test ends.
func NewClient(tb testing.TB, conn net.Conn) *Client {
	tb.Cleanup(func() { _ = conn.Close() })
	return &Client{Conn: conn, in: bufio.NewReader(conn), tb: tb}
}

// Encode returns a command as clients send it.
func Encode(command ...string) string {
	out := fmt.Appendf(nil, "*%d\r\n", len(command))
	for _, word := range command {
		out = fmt.Appendf(out, "$%d\r\n%s\r\n", len(word), word)
	}
	return string(out)
}

// Do sends a command and returns its reply.
func (c *Client) Do(command ...string) Reply {
	c.tb.Helper()
	c.Send(command...)
	return c.Read()
}

// Send sends a command without waiting for its reply.
func (c *Client) Send(command ...string) {
	c.tb.Helper()
	c.Write(Encode(command...))
}

// Write sends any bytes.
func (c *Client) Write(raw string) {
	c.tb.Helper()
	_ = c.Conn.SetWriteDeadline(time.Now().Add(patience)) // The write reports a closed connection.
	if _, err := io.WriteString(c.Conn, raw); err != nil {
		c.tb.Fatalf("send %.100q: %v", raw, err)
	}
}

// Read returns the next reply.
func (c *Client) Read() Reply {
	c.tb.Helper()
	reply, err := c.TryRead()
	if err != nil {
		c.tb.Fatalf("read a reply: %v", err)
	}
	return reply
}

// TryRead is Read, but leaves a broken connection to the caller.
func (c *Client) TryRead() (Reply, error) {
	_ = c.Conn.SetReadDeadline(time.Now().Add(patience)) // As in Write.
	return ReadReply(c.in)
}

// Rest returns all that the server sends until it closes the connection.
func (c *Client) Rest() string {
	c.tb.Helper()
	_ = c.Conn.SetReadDeadline(time.Now().Add(patience)) // As in Write.
	rest, err := io.ReadAll(c.in)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.tb.Fatalf("the connection is still open after %.100q", rest)
	}
	return string(rest)
}

// A Reply is a value of RESP2 or RESP3.
type Reply struct {
	Raw   string  // as sent; the first byte is the type
	Text  string  // a string, a number's digits or an error's message
	Items []Reply // of an array or set; of a map, keys and values in turn
	Null  bool
}

// ReadReply reads one reply.
func ReadReply(in *bufio.Reader) (Reply, error) {
	line, err := in.ReadString('\n')
	if err != nil {
		return Reply{}, err
	}
	kind, text := line[0], strings.TrimSuffix(line[1:], "\r\n")
	if strings.IndexByte("+-:,#(_", kind) >= 0 {
		return Reply{Raw: line, Text: text, Null: kind == '_'}, nil
	}
	n, err := strconv.Atoi(text)
	switch {
	case err != nil || strings.IndexByte("$=*~%>", kind) < 0:
		return Reply{}, fmt.Errorf("%q is not RESP", line)
	case n < 0:
		return Reply{Raw: line, Null: true}, nil
	case kind == '$' || kind == '=':
		bulk := make([]byte, n+len("\r\n"))
		_, err := io.ReadFull(in, bulk)
		return Reply{Raw: line + string(bulk), Text: string(bulk[:n])}, err
	case kind == '%':
		n *= 2
	}
	raw, items := []byte(line), make([]Reply, n)
	for i := range items {
		items[i], err = ReadReply(in)
		if err != nil {
			return Reply{}, err
		}
		raw = append(raw, items[i].Raw...)
	}
	return Reply{Raw: string(raw), Items: items}, nil
}

// Err returns the reply as an error, if it is one.
func (r Reply) Err() error {
	if r.Raw[0] == '-' {
		return errors.New(r.Text)
	}
	return nil
}

// JSON writes the reply as a case does, without spaces. A map is a flat array.
func (r Reply) JSON() string {
	switch {
	case r.Null:
		return "null"
	case r.Err() != nil:
		return "error: " + r.Text
	case r.Raw[0] == ':':
		return r.Text
	case r.Items == nil:
		return strconv.Quote(r.Text)
	}
	items := make([]string, len(r.Items))
	for i, item := range r.Items {
		items[i] = item.JSON()
	}
	return "[" + strings.Join(items, ",") + "]"
}
