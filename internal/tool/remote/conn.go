package remote

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/redcon"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// maxBulk is the longest string that Redis stores, unless it is told otherwise.
const maxBulk = 512 << 20

// A Conn is a RESP2 connection. One goroutine may send while another reads.
type Conn struct {
	socket  net.Conn
	in      *bufio.Reader
	scratch [256]byte // for short values on their way to a Reply
}

func newConn(socket net.Conn) *Conn {
	return &Conn{socket: socket, in: bufio.NewReaderSize(timeoutReader{socket}, 64<<10)}
}

// Close ends the connection, and any call that is waiting on it.
func (c *Conn) Close() {
	_ = c.socket.Close() // only a reply shows that a command arrived, so this error tells nothing
}

// AppendCommand appends a command in RESP.
func AppendCommand(dst []byte, command ...string) []byte {
	dst = redcon.AppendArray(dst, len(command))
	for _, argument := range command {
		dst = redcon.AppendBulkString(dst, argument)
	}
	return dst
}

// Send sends one command.
func (c *Conn) Send(command ...string) error {
	return c.SendEncoded(AppendCommand(nil, command...))
}

// SendEncoded sends commands that are already in RESP.
func (c *Conn) SendEncoded(commands []byte) error {
	if err := c.socket.SetWriteDeadline(time.Now().Add(replyTimeout)); err != nil {
		return err
	}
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
	return c.finishValue(kind, text, buffer)
}

// finishValue reads the rest of a value whose first line has been read.
func (c *Conn) finishValue(kind byte, text, buffer []byte) ([]byte, error) {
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

// A timeoutReader gives up on a silent server. The time that the caller
// spends between reads does not count.
type timeoutReader struct{ socket net.Conn }

func (r timeoutReader) Read(p []byte) (int, error) {
	if err := r.socket.SetReadDeadline(time.Now().Add(replyTimeout)); err != nil {
		return 0, err
	}
	return r.socket.Read(p)
}
