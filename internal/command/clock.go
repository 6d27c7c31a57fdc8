package command

import (
	"time"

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
	t, err := time.Parse(time.RFC3339, string(args[1]))
	if err != nil {
		return fault.Invalid("LB.CLOCK needs a time in RFC 3339, such as 2026-01-31T09:00:00Z, not " + fault.Quote(args[1]))
	}
	o.Time = t.UnixMilli()
	return nil
}
