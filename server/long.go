package server

import (
	"bytes"
	"errors"
	"io"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

// A longReply is the reply of a long read, as a socket.Stream. The connection
// runs no further batch until it has been sent, but goes on reading its input,
// since a client may send all its commands before it reads.
type longReply struct {
	io.Writer
	conn     *conn
	read     *command.LongRead
	reserved int64
}

// Send implements socket.Stream.
func (r *longReply) Send(w io.Writer) error {
	r.Writer = w
	return r.read.Send(r)
}

// Reserve implements command.Sink.
func (r *longReply) Reserve(bytes int) error {
	if !r.conn.server.readers.reserve(int64(bytes), r.conn.socket.Aborted) {
		return errHangUp
	}
	r.reserved += int64(bytes)
	return nil
}

// Release implements socket.Stream.
func (r *longReply) Release() {
	r.read.Release()
	r.conn.server.readers.reserved.Add(-r.reserved)
}

// insertLateReplies puts in their places the replies that a batch could not
// write under the lock: those of long reads, and of a transaction's local
// commands, which may take the lock themselves.
func (c *conn) insertLateReplies() {
	if len(c.late) == 0 {
		return
	}
	done := c.late[0].mark
	rest := bytes.Clone(c.Out.Buffer[done:])
	c.Out.Rewind(done)
	for _, late := range c.late {
		c.Out.Buffer = append(c.Out.Buffer, rest[:late.mark-done]...)
		rest, done = rest[late.mark-done:], late.mark
		if late.read != nil {
			c.flush()
		}
		switch {
		case late.read != nil && errors.Is(c.ending, errUnread):
			late.read.Release()
		case late.read != nil:
			c.socket.SendStream(&longReply{conn: c, read: late.read})
			c.paused = true
		case !errors.Is(c.ending, errUnread):
			c.runLocal(late.call.cmd, late.call.args)
		}
	}
	c.Out.Buffer = append(c.Out.Buffer, rest...)
	clear(c.late)
	c.late = c.late[:0]
}

// A lateReply is a reply that is written after its batch has run.
type lateReply struct {
	mark int               // its place among the other replies
	read *command.LongRead // or else the call is of a local command
	call *call
}
