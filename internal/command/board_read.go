package command

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

const viewSyntax = " [PERIOD period] [TEAMS|TEAM name] [WITHTEAM] [WITHPREVIOUS]"

var boardReadCommands = []Command{
	{
		Name: "lb.top", Arity: -3, Keys: oneKey(Read), read: readsView(lbTop),
		Syntax: "key count [OFFSET n]" + viewSyntax, Summary: "Returns the best rows of a board.",
	},
	{
		Name: "lb.rank", Arity: -3, Flags: Fast, Keys: oneKey(Read), member: 2, read: readsView(lbRank),
		Syntax: "key member" + viewSyntax, Summary: "Returns a member's row, with its rank.",
	},
	{
		Name: "lb.standings", Arity: -4, Keys: oneKey(Read), member: 2, read: readsView(lbStandings),
		Syntax: "key member count" + viewSyntax, Summary: "Returns the number of rows, the best rows and a member's row.",
	},
	{
		Name: "lb.around", Arity: -4, Keys: oneKey(Read), member: 2, read: readsView(lbAround),
		Syntax: "key member count" + viewSyntax, Summary: "Returns the rows around a member's.",
	},
	{
		Name: "lb.among", Arity: -3, Keys: oneKey(Read), read: readsView(lbAmong),
		Syntax: "key n member..." + viewSyntax, Summary: "Returns the rows of some members, in the board's order.",
	},
	{
		Name: "lb.page", Arity: -4, Keys: oneKey(Read), read: readsView(lbPage),
		Syntax: "key cursor count" + viewSyntax, Summary: "Walks a board by pages, while it changes.",
	},
	{
		Name: "lb.count", Arity: -2, Flags: Fast, Keys: oneKey(Read), read: readsView(lbCount),
		Syntax: "key" + viewSyntax, Summary: "Returns the number of rows.",
	},
	{
		Name: "lb.export", Arity: -2, Flags: NoMulti, Keys: oneKey(Read), read: readsView(lbExport),
		Syntax: "key [PERIOD period] [TEAMS]", Summary: "Returns the fields and all rows of a view of a board.",
	},
	{Name: "lb.info", Arity: 2, Keys: oneKey(Read), read: lbInfo, Syntax: "key", Summary: "Returns a board's definition and size."},
	{Name: "lb.periods", Arity: 2, Keys: oneKey(Read), read: lbPeriods, Syntax: "key", Summary: "Lists the periods that a board keeps."},
}

func lbTop(c *Context, space *state.Space, args [][]byte) error {
	count, err := c.view.openCounted(space, args, 2, topClauses)
	if err == nil {
		c.replyRows(c.view.Top(count, c.view.offset))
	}
	return err
}

func lbRank(c *Context, space *state.Space, args [][]byte) error {
	err := c.view.open(space, args[1], args[3:], viewClauses)
	if err == nil {
		c.replyNamedRow(args[2])
	}
	return err
}

func lbStandings(c *Context, space *state.Space, args [][]byte) error {
	count, err := c.view.openCounted(space, args, 3, viewClauses)
	if err != nil {
		return err
	}
	c.Out.Array(3)
	c.Out.Int(c.view.Len())
	c.replyRows(c.view.Top(count, 0))
	c.replyNamedRow(args[2])
	return nil
}

func lbAround(c *Context, space *state.Space, args [][]byte) error {
	count, err := c.view.openCounted(space, args, 3, viewClauses)
	if err == nil {
		c.replyRows(c.view.Around(args[2], count))
	}
	return err
}

func lbAmong(c *Context, space *state.Space, args [][]byte) error {
	n, err := parseWholeNumber("LB.AMONG", 0, args[2])
	if err != nil {
		return err
	}
	rest := args[3:]
	if n > len(rest) {
		return fault.Invalid(fmt.Sprintf("LB.AMONG is told of %d members, but given %d", n, len(rest)))
	}
	if err := c.view.open(space, args[1], rest[n:], viewClauses); err != nil {
		return err
	}
	if c.long(n) {
		return nil
	}
	positions := c.view.Among(rest[:n])
	c.Out.Array(len(positions))
	for _, position := range positions {
		c.replyRow(c.view.At(position), &c.view.query)
		if c.full() {
			break
		}
	}
	return nil
}

func lbPage(c *Context, space *state.Space, args [][]byte) error {
	count, err := parseRowCount(args[3])
	if err != nil {
		return err
	}
	if err := c.view.parse(args[4:], viewClauses); err != nil {
		return err
	}
	b, err := space.Board(args[1])
	if err != nil {
		return err
	}
	from, to, next, err := c.view.OpenPage(b, c.view.query, args[2], count)
	if err != nil {
		return err
	}
	c.Out.Array(2)
	c.Out.BulkString(next)
	c.replyRows(from, to)
	return nil
}

// lbExport replies [[[field, type] ...], rows].
func lbExport(c *Context, space *state.Space, args [][]byte) error {
	if err := c.view.open(space, args[1], args[2:], viewClauses[:clauseTeam]); err != nil {
		return err
	}
	c.Out.Array(2)
	c.Out.Array(len(c.view.Fields()))
	for _, field := range c.view.Fields() {
		c.Out.Strings(field.Name, field.TypeName())
	}
	c.replyRows(0, c.view.Len())
	return nil
}

func lbCount(c *Context, space *state.Space, args [][]byte) error {
	err := c.view.open(space, args[1], args[2:], viewClauses)
	if err == nil {
		c.Out.Int(c.view.Len())
	}
	return err
}

func lbInfo(c *Context, space *state.Space, args [][]byte) error {
	b, err := space.Board(args[1])
	if err != nil {
		return err
	}
	c.Out.Map(5)
	c.Out.BulkString("definition")
	c.Out.Strings(b.Definition().Arguments()...)
	c.Out.BulkString("fields")
	c.Out.Array(len(b.Definition().Fields))
	for _, field := range b.Definition().Fields {
		c.Out.BulkString(field.Name)
	}
	c.Out.BulkString("rows")
	c.Out.Int(b.Len())
	c.Out.BulkString("hidden")
	c.Out.Int(b.Hidden())
	c.Out.BulkString("memory")
	c.Out.Int(b.Memory())
	return nil
}

func lbPeriods(c *Context, space *state.Space, args [][]byte) error {
	b, err := space.Board(args[1])
	if err != nil {
		return err
	}
	if c.long(b.PeriodCount()) {
		return nil
	}
	c.Out.Array(b.PeriodCount())
	for p := range b.Periods() {
		c.Out.Array(4)
		c.Out.BulkString(p.Label)
		c.replyBound(b.Zone(), p.Start, p.HasStart)
		c.replyBound(b.Zone(), p.End, p.HasEnd)
		c.Out.Int(p.Rows)
		if c.full() {
			break
		}
	}
	return nil
}
