package server

import (
	"crypto/tls"
	"errors"
	"net"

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

// A conn is one client's connection. It belongs to the goroutine that runs
// serve. Other goroutines may use only its client and its socket.
type conn struct {
	// The workspace is nil while the client is idle, and never in a handler.
	*workspace

	server *Server
	socket *socket.Socket
	framer resp.Framer
	client client

	maxUnread int // bytes of replies that the client may leave unread
	space     int // the selected database
	resp3     bool
	tx        transaction
	waiter    *waiter  // the command on which the client is blocked, if any
	ending    error    // once set, no further command runs
	download  download // of LB.BACKUP
}

func newConn(s *Server, id int64, netConn net.Conn) *conn {
	c := &conn{
		server: s,
		socket: socket.New(netConn),
		client: client{id: id, remote: netConn.RemoteAddr().String(), local: netConn.LocalAddr().String(), opened: s.uptime()},

		maxUnread: maxUnreadBeforeAuth,
	}
	c.client.lastActive.Store(int64(c.client.opened))
	c.setAuthenticated(!s.password.Required())
	return c
}

func (c *conn) serve() {
	err := c.socket.Run(c)
	if errors.Is(err, errUnread) || errors.Is(err, errUnsent) {
		c.server.options.Logger.Warn("closed a connection", "client", c.client.remote, "reason", err)
		c.socket.Abort()
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		c.server.warnPlain.Do(func() {
			c.server.options.Logger.Warn("closed a connection that did not use TLS; further ones are not logged", "client", c.client.remote)
		})
	}
	c.unblock()
	c.download.end()
	c.workspace = nil
	_ = c.socket.Close() // There is nobody left to tell.
	c.server.forget(c)
}

// end stops the connection once the replies so far are sent.
func (c *conn) end(why error) {
	if c.ending == nil {
		c.ending = why
	}
}

// Space implements command.Caller.
func (c *conn) Space() int { return c.space }

// Buffer implements socket.Receiver.
func (c *conn) Buffer() []byte {
	if c.workspace == nil {
		c.borrowWorkspace()
	}
	return c.room()
}

// Received implements socket.Receiver: it runs the commands that are whole now.
func (c *conn) Received(n int) error {
	if c.server.stopping.Load() || c.socket.Aborted() || c.client.id <= c.server.hungUp.Load() {
		return errHangUp
	}
	c.input = c.input[:len(c.input)+n]
	if n > 0 || c.waiter != nil {
		c.stopwatch.start(c.server, &c.client)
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
			if len(c.Out.Buffer) >= flushSize {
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
	if len(c.Out.Buffer) == 0 {
		return
	}
	if len(c.Out.Buffer) > c.replyRoom() || errors.Is(c.ending, errUnread) {
		c.ending = errUnread
	} else if c.client.id <= c.server.hungUp.Load() && c.socket.Aborted() {
		c.end(errHangUp) // The replies may be a follower's by now.
	} else if err := c.socket.Send(c.Out.Buffer); err != nil {
		c.end(err)
	}
	c.Out.Rewind(0)
}

// replyRoom returns how many more bytes of replies the client may leave unread.
func (c *conn) replyRoom() int { return c.maxUnread - c.socket.Unread() }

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
