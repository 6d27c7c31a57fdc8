package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
)

var transactionCommands = []command.Command{
	{Name: "multi", Arity: 1, Flags: command.Fast | command.NoQueue, Summary: "Starts a transaction.", Local: onConn(multi)},
	{Name: "exec", Arity: 1, Flags: command.NoQueue, Summary: "Runs the commands of a transaction as one.", Local: onConn(exec)},
	{Name: "discard", Arity: 1, Flags: command.Fast | command.NoQueue, Summary: "Drops a transaction.", Local: onConn(discard)},
	{
		Name: "watch", Arity: -2, Flags: command.Fast | command.NoQueue, Keys: command.AllKeys(command.Inspected), Local: onConn(watch),
		Syntax: "key...", Summary: "Makes the next transaction run only if the keys have not changed.",
	},
	{Name: "unwatch", Arity: 1, Flags: command.Fast, Summary: "Forgets the watched keys.", Local: onConn(unwatch)},
}

// A transaction is a connection's state between WATCH or MULTI, and EXEC.
type transaction struct {
	open    bool // after MULTI
	failed  bool // a command was refused, so EXEC will be
	running bool // in EXEC, where nothing blocks
	queued  []call
	arena   arena
	size    int // about the bytes in the arena
	watches []state.Watch
	watched map[watchedKey]bool // so that watching a key again takes no memory
}

type watchedKey struct {
	space int
	name  string
}

func errExecRefused(cause error) error {
	return command.Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(command.ErrorText(cause), "ERR "))
}

func multi(c *conn, _ [][]byte) error {
	if c.tx.open {
		return command.Error("ERR MULTI calls can not be nested")
	}
	c.tx.open = true
	c.showTransaction()
	c.Out.OK()
	return nil
}

func (c *conn) showTransaction() {
	c.client.edit(func(p *attributes) { p.multi, p.queued, p.watched = c.tx.open, len(c.tx.queued), len(c.tx.watches) })
}

// queue keeps a command for EXEC. A transaction may be as large as one command.
func (c *conn) queue(cmd *command.Command, args [][]byte) {
	const overhead = 64 // bytes for each argument, beside its own
	for _, arg := range args {
		c.tx.size += len(arg) + overhead
	}
	if limit := resp.Trusted.Command; c.tx.size > limit {
		c.refuse(cmd, fmt.Errorf("the transaction is too large (the limit is %d bytes)", limit))
		return
	}
	c.tx.queued = append(c.tx.queued, call{cmd: cmd, args: c.tx.arena.clone(args)})
	c.showTransaction()
	c.Out.Status("QUEUED")
}

func discard(c *conn, _ [][]byte) error {
	if !c.tx.open {
		return command.Error("ERR DISCARD without MULTI")
	}
	c.discard()
	c.Out.OK()
	return nil
}

// discard ends the transaction, keeping the memory of a small one for the next.
func (c *conn) discard() {
	const small = 8 << 10
	if old := c.tx; old.size <= small {
		c.tx = transaction{queued: old.queued[:0], arena: arena{old.arena.text[:0], old.arena.args[:0]}}
	} else {
		c.tx = transaction{}
		c.outgrown = c.outgrown || old.size > keepSize
	}
	c.showTransaction()
}

func watch(c *conn, args [][]byte) error {
	if c.tx.open {
		return command.Error("ERR WATCH inside MULTI is not allowed")
	}
	if c.tx.watched == nil {
		c.tx.watched = map[watchedKey]bool{}
	}
	err := c.server.db.ReadKeys(c.space, func(space *state.Space) error {
		for _, name := range args[1:] {
			if key := (watchedKey{c.space, string(name)}); !c.tx.watched[key] {
				c.tx.watches, c.tx.watched[key] = append(c.tx.watches, space.Watch(name)), true
			}
		}
		return nil
	}, args[1:]...)
	if err != nil {
		return err
	}
	c.showTransaction()
	c.Out.OK()
	return nil
}

func unwatch(c *conn, _ [][]byte) error {
	c.tx.watches, c.tx.watched = nil, nil
	c.showTransaction()
	c.Out.OK()
	return nil
}

// exec runs the queued commands as one batch, which is one record of the log.
func exec(c *conn, _ [][]byte) error {
	if !c.tx.open {
		return command.Error("ERR EXEC without MULTI")
	}
	defer c.discard()
	if c.tx.failed {
		return command.Error("EXECABORT Transaction discarded because of previous errors.")
	}
	if c.server.memory != nil && slices.ContainsFunc(c.tx.queued, growsData) && c.server.memory.Passed() {
		return errExecRefused(errFull)
	}

	space := c.space
	for _, call := range c.tx.queued {
		if err := c.permitAgain(call); err != nil {
			c.addError(err)
			continue
		}
		c.add(call.cmd, call.args, space)
		if call.cmd.Name == "select" {
			if selected, err := command.ParseSpace(call.args[1]); err == nil {
				space = selected
			}
		}
	}
	defer c.endBatch()
	c.batch.Watches, c.tx.running = c.tx.watches, true
	start := c.Out.Mark()
	c.Out.Array(len(c.calls))
	if err := c.do(); errors.Is(err, fault.ErrFull) {
		return errExecRefused(err)
	} else if err != nil {
		return err
	}
	if c.batch.Aborted {
		c.Out.Rewind(start)
		c.Out.NullArray()
		return nil
	}
	if len(c.calls) > 0 {
		c.stopwatch.recordLatency(len(c.calls))
	}
	c.insertLateReplies()
	return nil
}

func growsData(call call) bool { return call.cmd.Is(command.Grows) }
