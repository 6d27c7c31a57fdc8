package command

import (
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

var reportCommands = []Command{
	{Name: "time", Arity: 1, Flags: Fast, Summary: "Returns the system's time, in seconds and microseconds.", Local: systemTime},
	{Name: "memory", Arity: -2, Summary: "Reports the use of memory.", Subcommands: []Command{
		{
			Name: "usage", Arity: -3, Keys: []KeySpec{keyAt(2, Inspected)}, read: memoryUsage,
			Syntax: "key [SAMPLES count]", Summary: "Returns the bytes that a key and its value take.",
		},
	}},
}

func systemTime(c *Context, _ [][]byte) error {
	now := time.Now()
	if c.Script != nil {
		now = time.UnixMilli(c.Script.Now())
	}
	c.Out.Array(2)
	c.Out.BulkInt(now.Unix())
	c.Out.BulkInt(int64(now.Nanosecond() / 1000))
	return nil
}

func memoryUsage(c *Context, space *state.Space, args [][]byte) error {
	for options := args[3:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !Is(options[0], "samples") {
			return ErrSyntax
		}
		samples, err := ParseInt(options[1])
		if err != nil {
			return err
		}
		if samples < 0 {
			return ErrSyntax
		}
	}
	key := space.Find(args[2])
	if !key.Exists() {
		c.Out.Null()
		return nil
	}
	const keyOverhead = 32 // its row in the space
	size := keyOverhead + len(args[2])
	if _, isBoard := key.Value().(*board.Board); isBoard {
		size *= 2 // the schedule of boards has a row for it too
	}
	c.Out.Int(size + key.Value().Memory())
	return nil
}
