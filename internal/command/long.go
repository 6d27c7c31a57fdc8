package command

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A read is long if it would hold the lock for longer than a batch of short
// commands does. It is then given up, the values at its keys are frozen, and the
// same handler runs again on those, without the lock. A handler only has to ask
// Context.long before it works on many rows, and Context.full as it writes.

const (
	// longRows and longBytes are the most that a read takes on under the lock.
	longRows  = 1024
	longBytes = 256 << 10
	// pieceSize is about how much of a long reply is written before it is sent.
	pieceSize = 64 << 10
	// bytesPerResultRow is about what a handler keeps for a row, if it has to list
	// all of them before it writes any.
	bytesPerResultRow = 128
)

// long reports whether a handler must return rather than work on that many rows.
func (c *Context) long(rows int) bool {
	c.charge(rows, 0)
	return c.longSoFar(rows)
}

// longSoFar is long for a handler that asks again after each row. It charges a script nothing.
func (c *Context) longSoFar(rows int) bool {
	if rows > longRows && c.mayPutOff {
		c.stopped = true
	}
	return c.stopped
}

// full reports whether a handler must return rather than write more. In a long
// read it sends what has been written, and so may wait for the client.
func (c *Context) full() bool { return len(c.Out.Buffer) > c.checkAt && c.sendOrStop() }

func (c *Context) sendOrStop() (stopped bool) {
	if c.sink != nil && !c.stopped {
		if _, err := c.sink.Write(c.Out.Buffer); err == nil {
			c.Out.Rewind(0)
			return false
		}
	}
	c.stopped = true
	return true
}

// reserve is called before a handler builds something of about that many bytes,
// to keep until its reply is written. It reports whether the handler may go on.
func (c *Context) reserve(bytes int) bool {
	if c.sink != nil && c.sink.Reserve(bytes) != nil {
		c.stopped = true
	}
	return !c.stopped
}

// A Sink takes the reply of a LongRead. Its methods may wait.
type Sink interface {
	io.Writer
	// Reserve says that the read is about to take that much memory, until it ends.
	Reserve(bytes int) error
}

// A LongRead is a read that has been put off, with its keys as they were then.
// Any one goroutine may carry it out, with no lock. It must be released.
type LongRead struct {
	cmd    *Command
	args   [][]byte
	space  *state.Space
	reader paged.Reader
	now    int64
	resp3  bool
}

// PutOff returns the read for which Reply has just returned ErrLong. The caller
// still holds the lock.
func (c *Context) PutOff(cmd *Command, args [][]byte, space *state.Space) *LongRead {
	r := &LongRead{cmd: cmd, now: c.now, resp3: c.Out.RESP3}
	for _, arg := range args {
		r.args = append(r.args, bytes.Clone(arg))
	}
	names, _ := cmd.KeyNames(r.args)
	r.space = space.Freeze(&r.reader, names)
	return r
}

var longContexts = sync.Pool{New: func() any { return new(Context) }}

// Send writes the reply to sink, a piece at a time. The reply may be an error.
// If Send fails, the reply is incomplete.
func (r *LongRead) Send(sink Sink) error {
	c := longContexts.Get().(*Context)
	c.sink, c.checkAt, c.stopped, c.now, c.Out.RESP3 = sink, pieceSize, false, r.now, r.resp3
	if err := r.cmd.read(c, r.space, r.args); err != nil {
		// A handler fails before it has written a whole piece, so nothing is sent yet.
		c.Out.Rewind(0)
		c.Out.Error(ErrorText(firstError(err, r.space)))
	}
	if c.sendOrStop() {
		return errNotSent
	}
	c.sink = nil
	if cap(c.Out.Buffer) <= longBytes {
		longContexts.Put(c)
	}
	return nil
}

var errNotSent = errors.New("the reply could not be sent")

// Release lets go of the frozen values.
func (r *LongRead) Release() { r.reader.Release() }
