package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
	"github.com/tiebreakdb/tiebreak/internal/net/socket"
)

// Why a connection ends. None of these is sent to the client.
var (
	errHangUp       = errors.New("the server ended the connection")
	errUnread       = errors.New("the client leaves too many replies unread")
	errTooMuchInput = errors.New("the client sent too much behind a blocked command or a long reply")
)

// maxUnreadBeforeAuth keeps strangers from filling memory with error replies.
const maxUnreadBeforeAuth = 1 << 20

// A conn is one client's connection. It belongs to the goroutine that runs
// serve. Other goroutines may use only its client, its socket, and what
// its download allows.
type conn struct {
	// The workspace is nil while the client is idle, and never in a handler.
	*workspace

	server *Server
	socket *socket.Socket
	framer resp.Framer
	client client

	user       *acl.User   // nil until the client has logged in
	rules      *acl.Rules  // of user
	subscriber *subscriber // nil unless the client has subscriptions

	maxUnread    int // bytes of replies that the client may leave unread
	space        int // the selected database
	resp3        bool
	tx           transaction
	waiter       *waiter  // the command on which the client is blocked, if any
	usedAsServer bool     // it has sent a command that a Sentinel does not take
	paused       bool     // a long reply is being sent, and further commands wait for it
	waitingRead  *call    // a long read that waits for other readers to make room
	heldInput    int      // the bytes of input that readers.queued counts
	ending       error    // once set, no further command runs
	download     download // of LB.BACKUP or LB.DUMP
}

func newConn(s *Server, id int64, netConn net.Conn) *conn {
	c := &conn{
		server: s,
		socket: socket.New(netConn, &s.readers.queued),
		client: client{id: id, remote: netConn.RemoteAddr().String(), local: netConn.LocalAddr().String(), opened: s.uptime()},

		maxUnread: maxUnreadBeforeAuth,
	}
	c.client.lastActive.Store(int64(c.client.opened))
	c.setUser(s.users.Unnamed())
	return c
}

func (c *conn) serve() {
	err := c.socket.Run(c)
	// The client has sent all, but its last commands may be waiting for a long reply.
	for errors.Is(err, io.EOF) && c.paused && c.socket.Drain() == nil {
		c.Buffer()
		err = cmp.Or(c.Received(0), err)
	}
	if errors.Is(err, errUnread) || errors.Is(err, errTooMuchInput) {
		c.server.options.Logger.Warn("closed a connection", "client", c.client.remote, "reason", err)
		c.socket.Abort()
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		c.server.warnPlain.Do(func() {
			c.server.options.Logger.Warn("closed a connection that did not use TLS; further ones are not logged", "client", c.client.remote)
		})
	}
	c.unblock()
	c.dropSubscriber()
	c.download.end()
	c.holdInput(0)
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
	if c.server.stopping.Load() || c.socket.Aborted() || c.mustHangUp() {
		return errHangUp
	}
	c.updateUser()
	c.input = c.input[:len(c.input)+n]
	if n > 0 || c.waiter != nil || c.paused || c.subscriber != nil {
		c.paused = c.socket.Streaming()
		c.stopwatch.start(c.server, &c.client)
		if c.subscriber != nil && !c.paused {
			c.deliver()
		}
		c.resume()
		c.retryRead()
		c.runInput()
		c.flush()
	}
	if len(c.input) > resp.Trusted.Command {
		c.end(errTooMuchInput)
	}
	if c.paused {
		c.holdInput(cap(c.input))
	} else if c.heldInput > 0 {
		c.holdInput(0)
	}
	c.returnWorkspace()
	return c.ending
}

// holdInput counts that much input as memory that the client holds by not reading.
func (c *conn) holdInput(bytes int) {
	c.server.readers.queued.Add(int64(bytes - c.heldInput))
	c.heldInput = bytes
}

// runInput runs the whole commands in the input, as far as one that blocks or a
// batch with a long read.
func (c *conn) runInput() {
	for c.waiter == nil && !c.paused && c.ending == nil {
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
	if len(c.Out.Buffer) > c.replyLimit() || errors.Is(c.ending, errUnread) {
		c.ending = errUnread
	} else if c.client.id <= c.server.hungUp.Load() && c.socket.Aborted() {
		c.end(errHangUp) // The replies may be a follower's by now.
	} else if err := c.socket.Send(c.Out.Buffer); err != nil {
		c.end(err)
	}
	c.Out.Rewind(0)
}

// replyLimit returns how many more bytes of replies the client may leave unread.
func (c *conn) replyLimit() int { return c.maxUnread - c.socket.Unread() }
