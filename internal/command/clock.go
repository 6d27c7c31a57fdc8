package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

var clockCommands = []Command{{
	Name: "lb.clock", Arity: -1, ACL: acl.Dangerous, read: readClock, write: setsClock(),
	Syntax: "[time]", Summary: "Returns the server's time, or moves a manual clock forward.",
	Subcommands: []Command{{
		Name: "accept", Arity: 2, ACL: acl.Write, Local: acceptClock,
		Summary: "Adopts the system clock's time, however far it has leapt.",
	}},
}}

func acceptClock(c *Context, _ [][]byte) error {
	if err := c.DB.AcceptClock(); err != nil {
		return err
	}
	c.Out.OK()
	return nil
}

// readClock takes the later of two times, since a manual clock may have been
// set earlier in this batch.
func readClock(c *Context, space *state.Space, _ [][]byte) error {
	c.Out.BulkString(period.UTC.Format(max(c.now, space.Now())))
	return nil
}

func setsClock() *writer {
	w := writes(parseSetClock, replyOK[op.SetClock])
	parse := w.parse
	w.parse = func(c *Context, o op.Op, args [][]byte) error {
		if !c.ManualClock {
			return fault.Invalid("the clock can be set only on a server started with --manual-clock")
		}
		return parse(c, o, args)
	}
	return w
}

func parseSetClock(o *op.SetClock, args [][]byte) error {
	if len(args) > 2 {
		return ArityError("lb.clock")
	}
	var err error
	o.Time, err = period.ParseTime("LB.CLOCK", args[1])
	return err
}
