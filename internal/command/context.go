package command

import (
	"cmp"
	"errors"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A Caller is whoever sends commands. The handlers that a server adds to the
// table may ask for more of it.
type Caller interface {
	// Space returns the index of the selected database.
	Space() int
}

// A Context is what a handler knows of its caller, where it replies, and the
// memory that it uses, so that a command allocates nothing. A Context serves
// one goroutine at a time, and may pass from one caller to another.
type Context struct {
	Caller Caller
	// ManualClock lets LB.CLOCK set the time.
	ManualClock bool

	// Out takes the replies, in the caller's version of the protocol.
	Out resp.Writer
	// Limit is the most bytes that Out may hold. See ErrTooLong.
	Limit int
	// Wait belongs to the last blocking command that was prepared. See ErrWouldBlock.
	Wait Wait

	table   *Table
	now     int64        // the time of the running read, in Unix milliseconds
	ops     []opPool     // by command
	entries []zset.Entry // of a range, on their way into the reply
	view    boardRead
}

// NewContext returns a Context for the commands of t, with no limit on replies.
func NewContext(t *Table) *Context {
	return &Context{Limit: math.MaxInt, table: t, ops: make([]opPool, len(t.all))}
}

// These end a command without a reply, and leave the answer to its caller.
var (
	// ErrTooLong says that the replies have passed Context.Limit. A write has been applied.
	ErrTooLong = errors.New("the reply is too long")
	// ErrWouldBlock says that a blocking command has found nothing to pop.
	ErrWouldBlock = errors.New("the command would block")
)

// full reports whether the replies are past their limit, so that writing more is
// of no use. A handler whose reply can outgrow the data asks as it goes.
func (c *Context) full() bool { return len(c.Out.Buffer) > c.Limit }

// Prepare fills in the step that carries out a command, but for its space. After
// an error the step does nothing, and the error must be passed to Reply. The
// step borrows args, and its operation is the Context's own until Recycle.
func (c *Context) Prepare(step *core.Step, cmd *Command, args [][]byte) error {
	if cmd.writes(args) {
		o := c.ops[cmd.ID].take(cmd.write)
		if err := cmd.write.parse(c, o, args); err != nil {
			return err
		}
		step.Op = o
	} else if cmd.member != 0 {
		step.Hint.Key, step.Hint.Member, step.Hint.Ranked = args[1], args[cmd.member], !cmd.Is(unranked)
	}
	return nil
}

// Recycle lets Prepare use the operations of cmd again.
func (c *Context) Recycle(cmd *Command) { c.ops[cmd.ID].used = 0 }

// Reply is called under the lock once a prepared step has run, at the time now,
// with the error of Prepare or of the step's operation o. It carries out a read,
// and writes the command's reply. If it returns an error it has written nothing.
func (c *Context) Reply(cmd *Command, args [][]byte, o op.Op, space *state.Space, now int64, err error) error {
	if err != nil {
		return firstError(err, space)
	}
	mark := c.Out.Mark()
	if o != nil {
		err = cmd.write.reply(c, o)
	} else {
		c.now = now
		err = cmd.read(c, space, args)
	}
	if err != nil || c.full() {
		return c.dropReply(mark, firstError(err, space))
	}
	return nil
}

// RunLocal runs a command that has a Local handler. If it returns an error it
// has written nothing.
func (c *Context) RunLocal(cmd *Command, args [][]byte) error {
	mark := c.Out.Mark()
	if err := cmd.Local(c, args); err != nil || c.full() {
		return c.dropReply(mark, err)
	}
	return nil
}

// dropReply drops a reply that failed with err or, if that is nil, is too long.
func (c *Context) dropReply(mark int, err error) error {
	c.Out.Rewind(min(mark, c.Out.Mark())) // An export has sent some of Out.
	return cmp.Or(err, ErrTooLong)
}
