package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/redcon"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// maxBulk is the longest string that a server stores.
const maxBulk = 64 << 20

// A Refusal is an error reply. The connection stays usable after one.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Conn is a RESP2 connection whose replies are read piece by piece. One
// goroutine may send while another reads.
type Conn struct {
	socket net.Conn
	in     *bufio.Reader
}

// Dial connects, logs in and selects the database.
func (s *Server) Dial(ctx context.Context) (*Conn, error) {
	socket, err := redis.NewDialer(&s.options)(ctx, s.options.Network, s.options.Addr)
	if err != nil {
		return nil, s.cannotConnect(err)
	}
	c := &Conn{socket, bufio.NewReaderSize(impatientReader{socket}, 64<<10)}
	for _, command := range s.greeting() {
		if err = c.Send(command...); err == nil {
			_, err = c.ReadValue(nil)
		}
		if err != nil {
			c.Close()
			return nil, s.cannotConnect(err)
		}
	}
	return c, nil
}

func (s *Server) greeting() [][]string {
	choose := []string{"SELECT", strconv.Itoa(s.options.DB)}
	switch {
	case s.options.Password == "":
		return [][]string{choose}
	case s.options.Username == "":
		return [][]string{{"AUTH", s.options.Password}, choose}
	}
	return [][]string{{"AUTH", s.options.Username, s.options.Password}, choose}
}

// Close ends the connection, and any call that is waiting on it.
func (c *Conn) Close() {
	_ = c.socket.Close() // only a reply shows that a command arrived, so this error tells nothing
}

// Send sends one command.
func (c *Conn) Send(command ...string) error {
	encoded := redcon.AppendArray(nil, len(command))
	for _, argument := range command {
		encoded = redcon.AppendBulkString(encoded, argument)
	}
	return c.SendEncoded(encoded)
}

// SendEncoded sends commands that are already in RESP.
func (c *Conn) SendEncoded(commands []byte) error {
	_, err := c.socket.Write(commands)
	return err
}

// ReadArray reads the start of an array and returns the number of its
// elements, which the caller reads next.
func (c *Conn) ReadArray() (int, error) {
	kind, text, err := c.readLine()
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(string(text))
	if kind != '*' || err != nil || n < 0 {
		return 0, unexpected(kind, text)
	}
	return n, nil
}

// ReadValue reads a string, a status or an integer's digits into the memory of
// buffer. It returns nil for a nil reply, and never for an empty string.
func (c *Conn) ReadValue(buffer []byte) ([]byte, error) {
	kind, text, err := c.readLine()
	if err != nil {
		return nil, err
	}
	if buffer == nil {
		buffer = []byte{}
	}
	if kind == '+' || kind == ':' {
		return append(buffer[:0], text...), nil
	}
	n, err := strconv.Atoi(string(text))
	if kind != '$' || err != nil || n < -1 || n > maxBulk {
		return nil, unexpected(kind, text)
	}
	if n == -1 {
		return nil, nil
	}
	buffer = slices.Grow(buffer[:0], n+2)[:n+2]
	if _, err := io.ReadFull(c.in, buffer); err != nil {
		return nil, lost(err)
	}
	return buffer[:n], nil
}

func (c *Conn) readLine() (kind byte, text []byte, err error) {
	line, err := c.in.ReadSlice('\n')
	if err != nil {
		return 0, nil, lost(err)
	}
	if len(line) < len("+\r\n") {
		return 0, nil, unexpected(line[0], nil)
	}
	kind, text = line[0], line[1:len(line)-2]
	if kind == '-' {
		return 0, nil, Refusal(text)
	}
	return kind, text, nil
}

func unexpected(kind byte, text []byte) error {
	return fmt.Errorf("unexpected reply %s", fault.Quote(append([]byte{kind}, text...)))
}

var errClosed = errors.New("the server closed the connection")

func lost(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errClosed
	}
	return err
}

// An impatientReader gives up on a silent server. The time that the caller
// spends between reads does not count.
type impatientReader struct{ socket net.Conn }

func (r impatientReader) Read(p []byte) (int, error) {
	if err := r.socket.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return 0, err
	}
	return r.socket.Read(p)
}
