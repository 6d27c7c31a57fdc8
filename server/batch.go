package server

import (
	"errors"
	"slices"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// maxBatch bounds the commands of a pipeline that share one hold of the lock,
// and so the wait of other clients.
const maxBatch = 1024

// maxVersions bounds how often in a batch a write follows a read that may be
// long. Each time, the read may keep a version of a value that the write changes.
const maxVersions = 64

// A call is one command of a batch.
type call struct {
	cmd  *command.Command // nil if it was refused
	args [][]byte
	err  error // the reply, where that was known before the batch ran
}

func (c *call) mayBeLong() bool { return c.cmd != nil && c.cmd.MayBeLong() }

// add appends a command to the batch.
func (w *workspace) add(cmd *command.Command, args [][]byte, space int) {
	if n := len(w.calls); n > 0 && w.calls[n-1].cmd != cmd && w.calls[n-1].mayBeLong() && cmd.MayWrite() {
		w.versions++
	}
	call, step := w.extend()
	call.cmd, call.args, step.Space = cmd, args, space
	call.err = w.Prepare(step, cmd, args)
}

// addError appends a step that only keeps the place of an error among the replies.
func (w *workspace) addError(err error) {
	call, _ := w.extend()
	call.err = err
}

// extend appends an empty call and its step, to be filled in place: copying
// them in would show in a profile.
func (w *workspace) extend() (*call, *core.Step) {
	n := len(w.calls)
	w.calls = append(w.calls, call{})
	w.batch.Steps = append(w.batch.Steps, core.Step{})
	return &w.calls[n], &w.batch.Steps[n]
}

// runBatch runs the commands added so far, if any, and writes their replies.
func (c *conn) runBatch() {
	if len(c.calls) == 0 {
		return
	}
	c.batch.Pipeline = true
	if err := c.do(); err != nil {
		c.runWithoutWrites(err)
	}
	c.insertLateReplies()
	c.stopwatch.recordLatency(len(c.calls))
	c.endBatch()
}

func (c *conn) do() error {
	c.batch.Observer, c.Limit, c.Room = c, c.replyLimit(), c.server.readers.batchRoom(c.socket.Unread())
	c.batch.Memory = c.server.memory
	return c.server.db.Do(&c.batch)
}

// runWithoutWrites answers what the log refused of a batch: its writes get the
// error, and its reads go on if they can.
func (c *conn) runWithoutWrites(cause error) {
	hadWrites := false
	for i := c.batch.Ran; i < len(c.calls); i++ {
		if step := &c.batch.Steps[i]; step.Op != nil {
			step.Op, c.calls[i].err, hadWrites = nil, cause, true
		}
	}
	if hadWrites && slices.ContainsFunc(c.calls[c.batch.Ran:], func(call call) bool { return call.err == nil }) {
		cause = c.do()
		if cause == nil {
			return
		}
	}
	for _, call := range c.calls[c.batch.Ran:] {
		if call.err == nil {
			call.err = cause
		}
		c.failCall(call.cmd, call.err)
	}
}

// ReadKeys implements core.KeyedObserver.
func (c *conn) ReadKeys(step int) (keys [][]byte, all bool) {
	call := &c.calls[step]
	if call.cmd == nil || call.cmd.Local != nil {
		return nil, false
	}
	return call.cmd.KeyNames(call.args)
}

// Observe implements core.Observer: it writes the reply of one call.
func (c *conn) Observe(step int, space *state.Space, err error) {
	call := &c.calls[step]
	if call.cmd != nil && call.cmd.ACL&(acl.Read|acl.Write) == acl.Read && call.cmd.Local == nil {
		c.lookups.count(call, space)
	} else {
		c.lookups.found = nil
	}
	switch {
	case c.ending != nil:
		return
	case call.cmd == nil:
		c.fail(call.err)
		return
	case call.cmd.Local != nil:
		c.late = append(c.late, lateReply{mark: c.Out.Mark(), call: call})
		return
	case call.err != nil:
		err = call.err
	}
	switch err := c.Reply(call.cmd, call.args, c.batch.Steps[step].Op, space, c.batch.Time, err); {
	case err == nil:
	case errors.Is(err, command.ErrLong):
		c.putOff(step, space)
	default:
		c.failCall(call.cmd, err)
	}
	if step == len(c.calls)-1 || c.stopwatch.everything || !call.cmd.Is(command.Fast) {
		c.stopwatch.lap(call.cmd, call.args)
	}
}

// endBatch counts the calls, a run of the same command at a time, and empties
// the batch.
func (c *conn) endBatch() {
	c.lookups.moveTo(&c.server.counters)
	each := c.stopwatch.share(len(c.calls))
	for calls := c.calls; len(calls) > 0; {
		cmd, n := calls[0].cmd, 1
		for n < len(calls) && calls[n].cmd == cmd {
			n++
		}
		calls = calls[n:]
		if cmd == nil || cmd.Local != nil {
			continue
		}
		c.Recycle(cmd)
		c.client.noteCommand(cmd)
		c.server.countCalls(cmd, n, each*time.Duration(n))
	}
	c.calls, c.versions = c.calls[:0], 0
	c.batch.Reset()
}

// countCalls notes that a command has run n times, in that much time, and so may have freed memory.
func (s *Server) countCalls(cmd *command.Command, n int, took time.Duration) {
	counters := &s.counters.commands[cmd.ID]
	counters.calls.Add(uint64(n))
	counters.time.Add(int64(took))
	if cmd.MayWrite() && !cmd.Is(command.Grows) && s.memory != nil {
		s.memory.Freed()
	}
}
