package command

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/command/glob"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// A Script calls commands through Context.Apply. It runs on every node, so the
// replies that it gets depend only on the data and on these methods.
type Script interface {
	// Source gives the random numbers.
	rand.Source
	// Now returns the script's time, in Unix milliseconds.
	Now() int64
	// Charge is told of the rows, and the bytes outside the reply, that a read works on.
	// It panics to end a script that has used up its budget.
	Charge(op.Cost)
	// Admit may refuse an operation that is about to be applied.
	Admit(cmd *Command, o op.Op, space *state.Space) error
}

// LoggedScript completes the entry of a command that runs a script as a write.
// parse and reply are as for any write.
func LoggedScript[O any, P opPointer[O]](cmd Command, parse func(*Context, *O, [][]byte) error, reply func(*Context, *O) error) Command {
	cmd.Arity, cmd.Flags, cmd.Keys = -3, AnyKey, countedKeys(2, Read|Written)
	cmd.write = &writer{
		newOp: func() op.Op { return P(new(O)) },
		parse: func(c *Context, o op.Op, args [][]byte) error { return parse(c, o.(P), args) },
		reply: func(c *Context, o op.Op) error { return reply(c, o.(P)) },
	}
	return cmd
}

// ReadOnlyScript completes the entry of a command that runs a script as a read.
func ReadOnlyScript(cmd Command, read func(*Context, *state.Space, [][]byte) error) Command {
	cmd.Arity, cmd.Flags, cmd.Keys, cmd.read = -3, AnyKey, countedKeys(2, Read), read
	return cmd
}

// Apply is Do for c.Script, which holds the lock, for writing if the command writes.
// Nothing is logged, so a write must be part of a logged operation. A long read runs
// in place. A Local handler must not need the lock.
func (c *Context) Apply(space *state.Space, cmd *Command, args [][]byte) error {
	if err := cmd.Permit(c.Rules, args); err != nil {
		return err
	}
	if cmd.Local != nil {
		return c.RunLocal(cmd, args)
	}
	defer c.Recycle(cmd)
	var step core.Step
	if err := c.Prepare(&step, cmd, args); err != nil {
		return firstError(err, space)
	}
	if step.Op == nil {
		return c.read(cmd, args, space, c.Script.Now(), false)
	}
	if err := c.Script.Admit(cmd, step.Op, space); err != nil {
		return err
	}
	err := step.Op.Apply(space)
	space.State().SetChecksum(op.WithOutcome(space.State().Checksum(), step.Op, err))
	return c.withoutWaiting(c.Reply(cmd, args, step.Op, space, space.Now(), err))
}

// Now returns the time of the running read, in Unix milliseconds.
func (c *Context) Now() int64 { return c.now }

// charge tells the script, if there is one, of a read's work.
func (c *Context) charge(rows, bytes int) {
	if c.Script != nil {
		c.Script.Charge(op.Cost{Rows: int64(rows), Bytes: int64(bytes)})
	}
}

// matcher returns a function that matches names with a pattern, and charges a script for that.
func (c *Context) matcher(pattern []byte) (func(name []byte) bool, error) {
	c.charge(len(pattern), 0)
	p, err := glob.Compile(pattern)
	if err != nil {
		return nil, err
	}
	if c.Script == nil {
		return p.Match, nil
	}
	const bytesPerPass = 32 // of a pattern, for each of which a name may be gone through once
	return func(name []byte) bool {
		c.Script.Charge(op.Cost{Bytes: int64(len(name)) * int64(2+len(pattern)/bytesPerPass)})
		return p.Match(name)
	}, nil
}

// intN returns a random number below n.
func (c *Context) intN(n int) int {
	if c.Script == nil {
		return rand.IntN(n)
	}
	return int(c.Script.Uint64() % uint64(n))
}

// scanKeys is Space.Scan. The order and the cursors of that depend on a seed of this
// process, so a script gets all keys at once, by name.
func (c *Context) scanKeys(space *state.Space, cursor uint64, count int, visit func(state.Key)) (next uint64) {
	if c.Script == nil {
		return space.Scan(cursor, count, visit)
	}
	const rowsPerSortedKey = 2
	c.charge(rowsPerSortedKey*space.Len(), 0)
	names, size := make([][]byte, 0, space.Len()), 0
	space.Scan(0, space.Len(), func(key state.Key) { names, size = append(names, key.Name()), size+len(key.Name()) })
	c.charge(0, size)
	slices.SortFunc(names, bytes.Compare)
	for _, name := range names {
		visit(space.Find(name))
	}
	return 0
}

// randomKey is Space.Random, or for a script its like on every node.
func (c *Context) randomKey(space *state.Space) state.Key {
	if c.Script == nil {
		return space.Random()
	}
	chosen, seen := space.Find(nil), 0
	c.scanKeys(space, 0, 0, func(key state.Key) {
		seen++
		if c.intN(seen) == 0 {
			chosen = key
		}
	})
	return chosen
}
