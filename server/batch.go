package server

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// maxBatch bounds the commands of a pipeline that share one hold of the lock,
// and so the wait of other clients.
const maxBatch = 1024

// A call is one command of a batch.
type call struct {
	cmd  *command // nil if it was refused
	args [][]byte
	err  error // the reply, where that was known before the batch ran
	mark int   // of a local command in a transaction: where its reply belongs
}

// add appends a command to the batch.
func (c *conn) add(cmd *command, args [][]byte, space int) {
	call, step := c.extend()
	call.cmd, call.args, step.Space = cmd, args, space
	if cmd.write != nil && (cmd.read == nil || len(args) > 1) {
		o := c.newOp(cmd)
		if call.err = cmd.write.parse(c, o, args); call.err != nil {
			return
		}
		step.Op = o
	}
	if member := cmd.member; member != 0 {
		if member < 0 {
			member += len(args)
		}
		step.Hint.Key, step.Hint.Member, step.Hint.Ranked = args[1], args[member], !cmd.is(unranked)
	}
}

// addError appends a step that only keeps the place of an error among the replies.
func (c *conn) addError(err error) {
	call, _ := c.extend()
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
	if err := c.do(); err != nil {
		c.runWithoutWrites(err)
	}
	c.recordLatency(len(c.calls))
	c.endBatch()
}

func (c *conn) do() error {
	c.batch.Observer = c
	return c.server.db.Do(&c.batch)
}

// runWithoutWrites answers a batch that the log refused: its writes get the
// error, and its reads go on if they can.
func (c *conn) runWithoutWrites(cause error) {
	hadWrites := false
	for i := range c.calls {
		if step := &c.batch.Steps[i]; step.Op != nil {
			step.Op, c.calls[i].err, hadWrites = nil, cause, true
		}
	}
	if hadWrites && slices.ContainsFunc(c.calls, func(call call) bool { return call.err == nil }) {
		if cause = c.do(); cause == nil {
			return
		}
	}
	for _, call := range c.calls {
		if call.err == nil {
			call.err = cause
		}
		c.fail(call.err)
	}
}

// cutOff reports whether the connection is ending, and ends it if the replies
// are past their limit. A handler whose reply can outgrow the data asks as it goes.
func (c *conn) cutOff() bool {
	if c.overflowing() {
		c.end(errUnread)
	}
	return c.ending != nil
}

// tooLong is a cutOff that is cheap enough to ask after each row: it leaves out
// the replies that have been sent.
func (c *conn) tooLong() bool { return len(c.out.Buffer) > c.maxUnread && c.cutOff() }

// Observe implements core.Observer: it writes the reply of one call.
func (c *conn) Observe(step int, space *state.Space, err error) {
	if c.cutOff() {
		return
	}
	call := &c.calls[step]
	mark := c.out.Mark()
	switch {
	case call.err != nil:
		err = call.err
	case err != nil:
	case c.batch.Steps[step].Op != nil:
		call.cmd.write.reply(c, c.batch.Steps[step].Op)
	case call.cmd.read != nil:
		err = call.cmd.read(c, space, call.args)
	default:
		call.mark = mark
		return
	}
	if err != nil {
		c.out.Rewind(mark)
		c.fail(firstError(err, space))
	}
	if call.cmd != nil && (step == len(c.calls)-1 || c.timing.everything || !call.cmd.is(fast)) {
		c.lap(call.cmd, call.args)
	}
}

// endBatch counts the calls, a run of the same command at a time, and empties
// the batch.
func (c *conn) endBatch() {
	for calls := c.calls; len(calls) > 0; {
		cmd, n := calls[0].cmd, 1
		for n < len(calls) && calls[n].cmd == cmd {
			n++
		}
		calls = calls[n:]
		if cmd == nil || cmd.local != nil {
			continue
		}
		c.ops[cmd.id].used = 0
		c.noteCommand(cmd)
		c.server.counters.calls[cmd.id].Add(uint64(n))
		if cmd.write != nil && !cmd.is(grows) && c.server.memory != nil {
			c.server.memory.Freed()
		}
	}
	c.calls = c.calls[:0]
	c.batch.Reset()
}
