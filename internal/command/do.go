package command

import (
	"cmp"
	"errors"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/memory"
)

// Do runs one command in the caller's database, as a batch of its own. cmd must
// accept args. A blocking command does not wait. If Do returns an error it has
// written nothing. limit, which may be nil, is the batch's Memory.
func (c *Context) Do(db *core.DB, limit *memory.Limit, cmd *Command, args [][]byte) error {
	if err := cmd.Permit(c.Rules, args); err != nil {
		return err
	}
	if cmd.Local != nil {
		return c.RunLocal(cmd, args)
	}
	defer c.Recycle(cmd)
	s := &single{context: c, cmd: cmd, args: args}
	s.batch = core.Batch{Steps: []core.Step{{Space: c.Caller.Space()}}, Observer: s, Memory: limit}
	s.err = c.Prepare(&s.batch.Steps[0], cmd, args)
	if err := db.Do(&s.batch); err != nil {
		return cmp.Or(s.err, err)
	}
	if s.long != nil {
		defer s.long.Release()
		return c.read(cmd, args, s.long.space, s.long.now, false)
	}
	return c.withoutWaiting(s.err)
}

// A single is a batch of one command.
type single struct {
	batch   core.Batch
	context *Context
	cmd     *Command
	args    [][]byte
	err     error
	long    *LongRead
}

// ReadKeys implements core.KeyedObserver.
func (s *single) ReadKeys(int) (keys [][]byte, all bool) { return s.cmd.KeyNames(s.args) }

// Observe implements core.Observer.
func (s *single) Observe(_ int, space *state.Space, err error) {
	s.err = s.context.Reply(s.cmd, s.args, s.batch.Steps[0].Op, space, s.batch.Time, cmp.Or(s.err, err))
	if errors.Is(s.err, ErrLong) {
		s.long = s.context.PutOff(s.cmd, s.args, space)
	}
}

// withoutWaiting answers a command that would block as if its time were up.
func (c *Context) withoutWaiting(err error) error {
	if errors.Is(err, ErrWouldBlock) {
		c.Out.NullArray()
		return nil
	}
	return err
}
