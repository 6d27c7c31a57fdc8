package command

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

const (
	viewSyntax       = " [PERIOD period] [TEAMS|TEAM name|WHERE field value] [WITHTEAM] [WITHPREVIOUS]"
	memberViewSyntax = " [PERIOD period] [TEAMS|TEAM name|WHERE field value|WITHIN field] [WITHTEAM] [WITHPREVIOUS]"
)

var boardReadCommands = []Command{
	{
		Name: "lb.top", Arity: -3, Keys: oneKey(Read), read: readsView(lbTop),
		Syntax: "key count [OFFSET n] [BETWEEN low high] [WITHTIES]" + viewSyntax, Summary: "Returns the best rows of a board.",
	},
	{
		Name: "lb.rank", Arity: -3, Flags: Fast, Keys: oneKey(Read), member: 2, read: readsView(lbRank),
		Syntax: "key member" + memberViewSyntax, Summary: "Returns a member's row, with its rank.",
	},
	{
		Name: "lb.standings", Arity: -4, Keys: oneKey(Read), member: 2, read: readsView(lbStandings),
		Syntax: "key member count" + memberViewSyntax, Summary: "Returns the number of rows, the best rows and a member's row.",
	},
	{
		Name: "lb.around", Arity: -4, Keys: oneKey(Read), member: 2, read: readsView(lbAround),
		Syntax: "key member count" + memberViewSyntax, Summary: "Returns the rows around a member's.",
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
		Syntax: "key [BETWEEN low high]" + viewSyntax, Summary: "Returns the number of rows.",
	},
	{
		Name: "lb.place", Arity: -2, Flags: Fast, Keys: oneKey(Read), read: readsView(lbPlace),
		Syntax: "key <SET field value>... [PERIOD period] [TEAM name|WHERE field value]", Summary: "Returns the rank that a new row would get.",
	},
	{
		Name: "lb.groups", Arity: -4, Keys: oneKey(Read), read: readsView(lbGroups),
		Syntax: "key field count [AFTER value] [PERIOD period]", Summary: "Lists the groups of a field, with their numbers of rows.",
	},
	{
		Name: "lb.export", Arity: -2, Flags: NoMulti, Keys: oneKey(Read), read: readsView(lbExport),
		Syntax: "key [PERIOD period] [TEAMS|WHERE field value]", Summary: "Returns the fields and all rows of a view of a board.",
	},
	{Name: "lb.info", Arity: 2, Keys: oneKey(Read), read: lbInfo, Syntax: "key", Summary: "Returns a board's definition and size."},
	periodsCommand,
}

func lbTop(c *Context, space *state.Space, args [][]byte) error {
	count, err := c.view.openCounted(space, nil, args, 2, topClauses)
	if err != nil {
		return err
	}
	from, to, err := c.view.selectRows(count)
	if err == nil {
		c.replyRows(from, to)
	}
	return err
}

func lbRank(c *Context, space *state.Space, args [][]byte) error {
	err := c.view.open(space, args[1], given(args[2]), args[3:], viewClauses)
	if err == nil {
		c.replyNamedRow(args[2])
	}
	return err
}

func lbStandings(c *Context, space *state.Space, args [][]byte) error {
	count, err := c.view.openCounted(space, given(args[2]), args, 3, viewClauses)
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
	count, err := c.view.openCounted(space, given(args[2]), args, 3, viewClauses)
	if err == nil {
		c.replyRows(c.view.Around(args[2], count))
	}
	return err
}

func lbAmong(c *Context, space *state.Space, args [][]byte) error {
	n, err := parseWholeNumber("LB.AMONG", 0, args[2])
	if err != nil {
		return fmt.Errorf("%w: it says how many members follow, as in LB.AMONG key 2 ann bob", err)
	}
	rest := args[3:]
	if n > len(rest) {
		return fault.Invalid(fmt.Sprintf("LB.AMONG is told of %d members, but given %d", n, len(rest)))
	}
	if err := c.view.open(space, args[1], nil, rest[n:], viewClauses); err != nil {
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
	if err := c.view.open(space, args[1], nil, args[2:], exportClauses); err != nil {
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
	if err := c.view.open(space, args[1], nil, args[2:], countClauses); err != nil {
		return err
	}
	from, to, err := c.view.selectRows(board.AllRows)
	c.Out.Int(to - from)
	return err
}

func lbPlace(c *Context, space *state.Space, args [][]byte) error {
	if err := c.view.open(space, args[1], nil, args[2:], placeClauses); err != nil {
		return err
	}
	rank, err := c.view.Place(c.view.updates)
	c.Out.Int(rank)
	return err
}

func lbGroups(c *Context, space *state.Space, args [][]byte) error {
	count, err := c.view.openCounted(space, nil, args, 3, groupsClauses)
	if err != nil {
		return err
	}
	groups, err := c.view.Groups(args[2], c.view.after, count)
	if err != nil {
		return err
	}
	n := 0
	for range groups { // The reply starts with their number, which only a walk can tell.
		n++
		c.charge(2, 0)
		if c.longSoFar(n) {
			return nil
		}
	}
	c.Out.Array(n)
	for g := range groups {
		c.Out.Array(2)
		if g.Value.Type == number.Text {
			c.Out.BulkString(g.Text)
		} else {
			c.Out.BulkNumber(g.Value)
		}
		c.Out.Int(g.Rows)
		if c.full() {
			break
		}
	}
	return nil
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
