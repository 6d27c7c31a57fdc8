package server

import (
	"bytes"
	"errors"
	"io"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/net/socket"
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
	if err := r.conn.server.readers.reserve(int64(bytes), r.conn.socket); err != nil {
		return err
	}
	r.reserved += int64(bytes)
	return nil
}

// Release implements socket.Stream.
func (r *longReply) Release() {
	r.read.Release()
	r.conn.server.readers.reserved.Add(-r.reserved)
}

// putOff is called under the lock for a step that has turned out to be a long
// read. Its keys are frozen at once, unless readers pin all that they may and the
// read is free to wait: then it runs again later.
func (c *conn) putOff(step int, space *state.Space) {
	long := &c.calls[step]
	if c.readMayWait && step == len(c.calls)-1 && c.server.readers.crowded() {
		c.waitingRead = &call{cmd: long.cmd, args: new(arena).clone(long.args)}
		c.late = append(c.late, lateReply{mark: c.Out.Mark(), stream: roomWait{c}})
		return
	}
	reply := &longReply{conn: c, read: c.PutOff(long.cmd, long.args, space)}
	c.late = append(c.late, lateReply{mark: c.Out.Mark(), stream: reply})
}

// retryRead runs the waiting read again, if there is one and its wait is over.
func (c *conn) retryRead() {
	if read := c.waitingRead; read != nil && !c.paused {
		c.waitingRead = nil
		c.add(read.cmd, read.args, c.space)
		c.runEndingInRead()
	}
}

// runEndingInRead runs a batch whose last call is a read that is free to wait:
// no later command has been taken from the input.
func (c *conn) runEndingInRead() {
	c.readMayWait = true
	c.runBatch()
	c.readMayWait = false
}

// A roomWait is a socket.Stream that sends nothing, and ends when readers have
// made room. It pauses a connection as a long reply does.
type roomWait struct{ conn *conn }

func (w roomWait) Send(io.Writer) error { return w.conn.server.readers.awaitRoom(w.conn.socket) }

func (roomWait) Release() {}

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
		if late.stream != nil {
			c.flush()
		}
		switch {
		case late.stream != nil && errors.Is(c.ending, errUnread):
			late.stream.Release()
		case late.stream != nil:
			c.socket.SendStream(late.stream)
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
	mark   int           // its place among the other replies
	stream socket.Stream // or else the call is of a local command
	call   *call
}
