package server

import "bytes"

// dispatch refuses a command, queues it in a transaction, runs it, or adds it to
// the batch.
func (c *conn) dispatch(args [][]byte) {
	cmd, err := c.find(args)
	if err == nil {
		err = c.permit(cmd, args)
	}
	switch {
	case cmd == nil && isHTTP(args[0]):
		c.refuseHTTP()
	case err != nil:
		c.refuse(cmd, err)
	case c.tx.open && !cmd.is(noQueue):
		c.queue(cmd, args)
	case cmd.local != nil:
		c.runBatch()
		if c.ending == nil {
			c.runLocal(cmd, args)
		}
	default:
		c.add(cmd, args, c.space)
		if len(c.calls) >= maxBatch || cmd.mayBlock() {
			c.runBatch()
		}
	}
}

// find looks the command up, unless it repeats the one before, as it does in
// most pipelines.
func (c *conn) find(args [][]byte) (*command, error) {
	if n := len(c.calls); n > 0 {
		if last := &c.calls[n-1]; last.cmd != nil && len(last.cmd.fullName) == len(args[0]) && bytes.Equal(last.args[0], args[0]) {
			return last.cmd, nil
		}
	}
	return c.server.commands.find(args)
}

// permit makes the checks that come before a command is run or queued.
func (c *conn) permit(cmd *command, args [][]byte) error {
	switch {
	case !cmd.accepts(len(args)):
		return errArity(cmd.fullName)
	case !c.authenticated() && !cmd.is(noAuth):
		return errNoAuth
	case c.tx.open && cmd.is(noMulti):
		return errNoMulti
	case cmd.is(grows) && c.server.memory != nil && c.memoryFull():
		return errFull
	}
	return nil
}

// memoryFull reports whether the memory limit is passed. It measures once for a
// run of commands that grow the data.
func (c *conn) memoryFull() bool {
	if n := len(c.calls); n > 0 && c.calls[n-1].cmd != nil && c.calls[n-1].cmd.is(grows) {
		return false
	}
	if !c.server.memory.Passed() {
		return false
	}
	c.runBatch() // It may hold the deletes that make room.
	return c.server.memory.Passed()
}

// refuse answers with an error, in its place among the replies. cmd may be nil.
func (c *conn) refuse(cmd *command, err error) {
	if cmd != nil && cmd.name == "exec" {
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
func isHTTP(name []byte) bool { return is(name, "post") || is(name, "host:") }

func (c *conn) refuseHTTP() {
	c.server.warnHTTP.Do(func() {
		c.server.options.Logger.Warn("closed a connection that sent HTTP to the RESP port; further ones are not logged", "client", c.remote)
	})
	c.runBatch()
	c.end(errHangUp)
}

func (c *conn) runLocal(cmd *command, args [][]byte) {
	c.noteCommand(cmd)
	mark := c.out.Mark()
	c.streamed = false
	if err := cmd.local(c, args); err != nil && c.streamed {
		c.end(err)
	} else if err != nil {
		c.out.Rewind(mark)
		c.fail(err)
	}
	c.server.counters.calls[cmd.id].Add(1)
	c.lap(cmd, args)
	c.recordLatency(1)
}
