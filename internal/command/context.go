package command

import (
	"errors"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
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
	// Rules are those of the caller's user. Do and Apply enforce them.
	Rules *acl.Rules
	// Publisher takes the messages of PUBLISH.
	Publisher Publisher
	// Script is the script that calls the commands, or nil.
	Script Script
	// DB is for the Local handlers of this package.
	DB *core.DB
	// ManualClock lets LB.CLOCK set the time.
	ManualClock bool

	// Out takes the replies, in the caller's version of the protocol.
	Out resp.Writer
	// Limit is the most bytes that Out may hold. See ErrOverLimit.
	Limit int
	// Room is how many bytes Out may hold before even short reads are put off. See ErrLong.
	Room int
	// Wait belongs to the last blocking command that was prepared. See ErrWouldBlock.
	Wait Wait

	table   *Table
	now     int64        // the time of the running read, in Unix milliseconds
	ops     []opPool     // by command
	entries []zset.Entry // of a range, on their way into the reply
	view    boardRead
	pages   pages

	// Of the running handler. See Context.full.
	mayPutOff bool // it is a read under the lock, and can become a LongRead
	checkAt   int  // the length of Out past which it must send or stop
	stopped   bool // it has been told to return, so its reply is incomplete
	sink      Sink // only in a LongRead
}

// NewContext returns a Context for the commands of t, with no limit on replies.
func NewContext(t *Table) *Context {
	return &Context{Limit: math.MaxInt, Room: math.MaxInt, table: t, ops: make([]opPool, len(t.all))}
}

// These end a command without a reply, and leave the answer to its caller.
var (
	// ErrOverLimit says that the replies have passed Context.Limit. A write has been applied.
	ErrOverLimit = errors.New("the reply is too long")
	// ErrLong says that a read must go on without the lock. See Context.PutOff.
	ErrLong = errors.New("the read is long")
	// ErrWouldBlock says that a blocking command has found nothing to pop.
	ErrWouldBlock = errors.New("the command would block")
)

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
		step.Hint.Group = guessGroup(args[cmd.member+1:])
	}
	return nil
}

// Recycle lets Prepare use the operations of cmd again.
func (c *Context) Recycle(cmd *Command) { c.ops[cmd.ID].used = 0 }

// Reply is called under the lock once a prepared step has run, at the time now,
// with the error of Prepare or of the step's operation o. It carries out a read,
// and writes the command's reply. If it returns an error it has written nothing.
func (c *Context) Reply(cmd *Command, args [][]byte, o op.Op, space *state.Space, now int64, err error) error {
	switch {
	case err != nil:
		return firstError(err, space)
	case o != nil:
		return c.replyWrite(cmd, o)
	}
	return c.read(cmd, args, space, now, cmd.Keys != nil && !cmd.Is(AnyKey))
}

func (c *Context) replyWrite(cmd *Command, o op.Op) error {
	mark := c.startHandler(false)
	return c.endHandler(mark, cmd.write.reply(c, o))
}

func (c *Context) read(cmd *Command, args [][]byte, space *state.Space, now int64, mayPutOff bool) error {
	c.now = now
	mark := c.startHandler(mayPutOff)
	if mayPutOff && mark > c.Room {
		return ErrLong
	}
	err := cmd.read(c, space, args)
	if err != nil {
		err = firstError(err, space)
	}
	return c.endHandler(mark, err)
}

// RunLocal runs a command that has a Local handler. If it returns an error it
// has written nothing.
func (c *Context) RunLocal(cmd *Command, args [][]byte) error {
	mark := c.startHandler(false)
	err := cmd.Local(c, args)
	// EXEC runs other handlers, and may have sent some of Out.
	c.stopped = false
	return c.endHandler(min(mark, c.Out.Mark()), err)
}

// startHandler returns the mark at which the reply starts.
func (c *Context) startHandler(mayPutOff bool) (mark int) {
	mark = c.Out.Mark()
	c.mayPutOff, c.stopped, c.checkAt = mayPutOff, false, c.Limit
	if mayPutOff {
		c.checkAt = min(c.Limit, mark+longBytes)
	}
	return mark
}

// endHandler drops the reply unless it is whole and within the limit.
func (c *Context) endHandler(mark int, err error) error {
	switch {
	case err != nil:
	case c.stopped && c.mayPutOff:
		err = ErrLong
	case len(c.Out.Buffer) > c.Limit:
		err = ErrOverLimit
	default:
		return nil
	}
	c.Out.Rewind(mark)
	return err
}
