package server

import (
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/net/resp"
	"github.com/tiebreakdb/tiebreak/internal/net/socket"
)

// Why a connection ends. None of these is sent to the client.
var (
	errHangUp = errors.New("the server ended the connection")
	errUnread = errors.New("the client leaves too many replies unread")
	errUnsent = errors.New("the client sent too much while it was blocked")
)

// maxUnreadBeforeAuth keeps strangers from filling memory with error replies.
const maxUnreadBeforeAuth = 1 << 20

// A conn is one client. It belongs to the goroutine that runs serve, but for
// the fields that say otherwise.
type conn struct {
	// The workspace is nil while the client is idle, and never in a handler.
	*workspace

	server *Server
	socket *socket.Socket
	framer resp.Framer

	maxUnread int // bytes of replies that the client may leave unread
	space     int // the selected database
	resp3     bool
	tx        transaction
	waiter    *waiter   // the command on which the client is blocked, if any
	ending    error     // once set, no further command runs
	cleanups  []func()  // see onClose
	download  *download // of LB.BACKUP, once the client has used it

	// For CLIENT LIST, which reads them from any goroutine.
	id            int64
	remote, local string
	opened        time.Duration // the server's uptime then
	lastActive    atomic.Int64  // the same
	lastCommand   atomic.Pointer[command]
	mu            sync.Mutex
	profile       profile // written under mu, by this goroutine alone
}

func newConn(s *Server, id int64, netConn net.Conn) *conn {
	c := &conn{
		server: s,
		socket: socket.New(netConn),
		id:     id,
		remote: netConn.RemoteAddr().String(),
		local:  netConn.LocalAddr().String(),
		opened: s.uptime(),

		maxUnread: maxUnreadBeforeAuth,
	}
	c.lastActive.Store(int64(c.opened))
	c.setAuthenticated(!s.password.Required())
	return c
}

func (c *conn) serve() {
	err := c.socket.Run(c)
	if errors.Is(err, errUnread) || errors.Is(err, errUnsent) {
		c.server.options.Logger.Warn("closed a connection", "client", c.remote, "reason", err)
		c.socket.Abort()
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		c.server.warnPlain.Do(func() {
			c.server.options.Logger.Warn("closed a connection that did not use TLS; further ones are not logged", "client", c.remote)
		})
	}
	c.unblock()
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	c.workspace = nil
	_ = c.socket.Close() // There is nobody left to tell.
	c.server.forget(c)
}

// onClose has cleanup called when the connection ends.
func (c *conn) onClose(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

// end stops the connection once the replies so far are sent.
func (c *conn) end(why error) {
	if c.ending == nil {
		c.ending = why
	}
}

// Buffer implements socket.Receiver.
func (c *conn) Buffer() []byte {
	if c.workspace == nil {
		c.borrowWorkspace()
	}
	return c.room()
}

// Received implements socket.Receiver: it runs the commands that are whole now.
func (c *conn) Received(n int) error {
	if c.server.stopping.Load() || c.socket.Aborted() || c.id <= c.server.hungUp.Load() {
		return errHangUp
	}
	c.input = c.input[:len(c.input)+n]
	if n > 0 || c.waiter != nil {
		c.startClock()
		c.resume()
		c.runInput()
		c.flush()
	}
	if len(c.input) > resp.Trusted.Command {
		c.end(errUnsent)
	}
	c.returnWorkspace()
	return c.ending
}

// runInput runs the whole commands in the input, as far as one that blocks.
func (c *conn) runInput() {
	for c.waiter == nil && c.ending == nil {
		if len(c.calls) == 0 {
			c.args = c.args[:0]
			if len(c.out.Buffer) >= flushSize {
				c.flush()
				continue
			}
		}
		first := len(c.args)
		args, size, err := c.framer.Next(c.input, c.args)
		if err != nil {
			c.runBatch()
			c.refuse(nil, err)
			c.end(err)
		}
		if size == 0 {
			break
		}
		c.args, c.input = args, c.input[size:]
		if len(args) > first {
			c.dispatch(args[first:])
		}
	}
	c.runBatch()
}

// flushSize is the amount of replies that is worth a write of its own.
const flushSize = 64 << 10

// flush sends the replies so far, without waiting for the client to read them.
func (c *conn) flush() {
	if len(c.out.Buffer) == 0 {
		return
	}
	if c.overflowing() || errors.Is(c.ending, errUnread) {
		c.ending = errUnread
	} else if c.id <= c.server.hungUp.Load() && c.socket.Aborted() {
		c.end(errHangUp) // The replies may be a follower's by now.
	} else if err := c.socket.Send(c.out.Buffer); err != nil {
		c.end(err)
	}
	c.out.Rewind(0)
}

// overflowing reports whether the replies are past the limit, so that the
// connection will end and writing more is of no use.
func (c *conn) overflowing() bool {
	return len(c.out.Buffer)+c.socket.Unread() > c.maxUnread
}

// drain sends the replies so far and waits until the network has taken them. A
// local command streams a long reply by calling it after each piece. If that
// command then fails, the connection ends, since half a reply cannot be taken back.
func (c *conn) drain() error {
	c.flush()
	c.streamed = true
	if c.socket.Aborted() {
		c.end(errHangUp)
	} else if err := c.socket.Drain(); err != nil {
		c.end(err)
	}
	return c.ending
}
