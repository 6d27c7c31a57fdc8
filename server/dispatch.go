package server

import (
	"bytes"
	"errors"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

// Clients match these texts, so they are Redis's to the letter.
const (
	errNoAuth  = command.Error("NOAUTH Authentication required.")
	errNoMulti = command.Error("ERR Command not allowed inside a transaction")
	errFull    = command.Error("OOM command not allowed when used memory > 'maxmemory'.")
)

// dispatch refuses a command, queues it in a transaction, runs it, or adds it to
// the batch.
func (c *conn) dispatch(args [][]byte) {
	cmd, err := c.find(args)
	if err == nil {
		err = c.permit(cmd, args)
	}
	if !c.usedAsServer {
		c.usedAsServer = !sentinelTakes(cmd, args)
	}
	switch {
	case cmd == nil && isHTTP(args[0]):
		c.refuseHTTP()
	case err != nil:
		c.refuse(cmd, err)
	case c.client.asksSentinel.Load() && !c.leaveSentinel(cmd, args):
		c.end(errHangUp)
	case c.tx.open && !cmd.Is(command.NoQueue):
		c.queue(cmd, args)
	case cmd.Local != nil:
		c.runBatch()
		if c.ending == nil {
			c.runLocal(cmd, args)
		}
	default:
		c.add(cmd, args, c.space)
		if cmd.MayBeLong() && c.server.readers.crowded() {
			c.runEndingInRead()
		} else if len(c.calls) >= maxBatch || c.versions >= maxVersions || cmd.MayBlock() {
			c.runBatch()
		}
	}
}

// find looks the command up, unless it repeats the one before, as it does in
// most pipelines.
func (c *conn) find(args [][]byte) (*command.Command, error) {
	if n := len(c.calls); n > 0 {
		if last := &c.calls[n-1]; last.cmd != nil && len(last.cmd.FullName) == len(args[0]) && bytes.Equal(last.args[0], args[0]) {
			return last.cmd, nil
		}
	}
	return c.server.commands.Find(args)
}

// permit makes the checks that come before a command is run or queued.
func (c *conn) permit(cmd *command.Command, args [][]byte) error {
	switch {
	case !cmd.Accepts(len(args)):
		return command.ArityError(cmd.FullName)
	case c.user == nil && !cmd.Is(command.NoAuth):
		return errNoAuth
	case c.tx.open && cmd.Is(command.NoMulti):
		return errNoMulti
	case c.subscriber != nil && cmd.Name == "ping":
		return nil // A client that may subscribe must be able to check its connection.
	}
	if err := cmd.Permit(c.rules, args); err != nil {
		return err
	}
	switch {
	case c.onlyListens() && cmd.Channels < command.Subscribes && cmd.Name != "quit" && cmd.Name != "reset":
		return errSubscribed(cmd)
	case cmd.Is(command.Grows) && c.server.memory != nil && c.memoryFull() && !cmd.AsksSentinel(args):
		return errFull
	}
	return nil
}

// memoryFull reports whether the memory limit is passed. It measures once for a
// run of commands that grow the data.
func (c *conn) memoryFull() bool {
	if n := len(c.calls); n > 0 && c.calls[n-1].cmd != nil && c.calls[n-1].cmd.Is(command.Grows) {
		return false
	}
	if !c.server.memory.Passed() {
		return false
	}
	c.runBatch() // It may hold the deletes that make room.
	return c.server.memory.Passed()
}

// refuse answers with an error, in its place among the replies. cmd may be nil.
func (c *conn) refuse(cmd *command.Command, err error) {
	if cmd != nil {
		c.server.counters.commands[cmd.ID].rejected.Add(1)
	}
	if cmd != nil && cmd.Name == "exec" {
		c.discard()
		err = errExecRefused(err)
	}
	c.tx.failed = c.tx.open
	if len(c.calls) == 0 {
		c.fail(err)
		return
	}
	c.addError(err)
	if len(c.calls) >= maxBatch {
		c.runBatch()
	}
}

// isHTTP reports whether a command is a line of an HTTP request. A web page can
// make a browser send one to a local port, with commands in its body.
func isHTTP(name []byte) bool { return command.Is(name, "post") || command.Is(name, "host:") }

func (c *conn) refuseHTTP() {
	c.server.warnHTTP.Do(func() {
		c.server.options.Logger.Warn("closed a connection that sent HTTP to the RESP port; further ones are not logged", "client", c.client.remote)
	})
	c.runBatch()
	c.end(errHangUp)
}

func (c *conn) runLocal(cmd *command.Command, args [][]byte) {
	c.client.noteCommand(cmd)
	c.Limit = c.replyLimit()
	c.noteSentinel(cmd, args)
	if c.onlyListens() && cmd.Name == "ping" && len(args) <= 2 {
		c.pingListener(args)
	} else if err := c.RunLocal(cmd, args); err != nil {
		c.failCall(cmd, err)
	}
	c.server.counters.commands[cmd.ID].calls.Add(1)
	c.stopwatch.lap(cmd, args)
	c.stopwatch.recordLatency(1)
}

// failCall is fail for a command that has run. cmd may be nil.
func (c *conn) failCall(cmd *command.Command, err error) {
	if cmd != nil && !errors.Is(err, command.ErrWouldBlock) {
		c.server.counters.commands[cmd.ID].failed.Add(1)
	}
	c.fail(err)
}

// fail answers a command that has failed with err.
func (c *conn) fail(err error) {
	switch {
	case errors.Is(err, command.ErrOverLimit):
		c.end(errUnread)
	case errors.Is(err, command.ErrWouldBlock):
		c.block()
	default:
		c.server.counters.errors.Add(1)
		c.Out.Error(command.ErrorText(err))
	}
}
