package command

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

const viewSyntax = " [PERIOD period] [TEAMS|TEAM name] [WITHTEAM] [WITHPREVIOUS]"

var boardReadCommands = []Command{
	{
		Name: "lb.top", Arity: -3, Keys: OneKey(Read), read: readsView(lbTop),
		Syntax: "key count [OFFSET n]" + viewSyntax, Summary: "Returns the best rows of a board.",
	},
	{
		Name: "lb.rank", Arity: -3, Flags: Fast, Keys: OneKey(Read), member: 2, read: readsView(lbRank),
		Syntax: "key member" + viewSyntax, Summary: "Returns a member's row, with its rank.",
	},
	{
		Name: "lb.standings", Arity: -4, Keys: OneKey(Read), member: 2, read: readsView(lbStandings),
		Syntax: "key member count" + viewSyntax, Summary: "Returns the number of rows, the best rows and a member's row.",
	},
	{
		Name: "lb.around", Arity: -4, Keys: OneKey(Read), member: 2, read: readsView(lbAround),
		Syntax: "key member count" + viewSyntax, Summary: "Returns the rows around a member's.",
	},
	{
		Name: "lb.among", Arity: -3, Keys: OneKey(Read), read: readsView(lbAmong),
		Syntax: "key n member..." + viewSyntax, Summary: "Returns the rows of some members, in the board's order.",
	},
	{
		Name: "lb.page", Arity: -4, Keys: OneKey(Read), read: readsView(lbPage),
		Syntax: "key cursor count" + viewSyntax, Summary: "Walks a board by pages, while it changes.",
	},
	{
		Name: "lb.count", Arity: -2, Flags: Fast, Keys: OneKey(Read), read: readsView(lbCount),
		Syntax: "key" + viewSyntax, Summary: "Returns the number of rows.",
	},
	{Name: "lb.info", Arity: 2, Keys: OneKey(Read), read: lbInfo, Syntax: "key", Summary: "Returns a board's definition and size."},
	{Name: "lb.periods", Arity: 2, Keys: OneKey(Read), read: lbPeriods, Syntax: "key", Summary: "Lists the periods that a board keeps."},
}

// A boardRead is the memory of a read, kept in the Context so that reads
// allocate nothing.
type boardRead struct {
	board.View
	query  board.Query
	offset int
}

// readsView declares a read that opens c.view, and closes it afterwards.
func readsView(read readFunc) readFunc {
	return func(c *Context, space *state.Space, args [][]byte) error {
		defer c.view.Close()
		return read(c, space, args)
	}
}

const (
	clausePeriod = iota
	clauseTeams
	clauseTeam
	clauseWithTeam
	clauseWithPrevious
	clauseOffset
)

var (
	topClauses = []clause{
		clausePeriod:       {keyword: "period", operands: 1, needs: "a kind, kind:-n or a label"},
		clauseTeams:        {keyword: "teams"},
		clauseTeam:         {keyword: "team", operands: 1, needs: "the name of a team"},
		clauseWithTeam:     {keyword: "withteam"},
		clauseWithPrevious: {keyword: "withprevious"},
		clauseOffset:       {keyword: "offset", operands: 1, needs: "a number of rows"},
	}
	viewClauses = topClauses[:clauseOffset]
)

func (v *boardRead) parse(args [][]byte, known []clause) error {
	v.query, v.offset = board.Query{}, 0
	for r := (clauseReader{args: args, known: known}); r.more(); {
		i, operands, err := r.next()
		if err != nil {
			return err
		}
		switch i {
		case clausePeriod:
			v.query.Period = given(operands[0])
		case clauseTeams:
			v.query.Teams = true
		case clauseTeam:
			v.query.Team = given(operands[0])
		case clauseWithTeam:
			v.query.WithTeam = true
		case clauseWithPrevious:
			v.query.WithPrevious = true
		case clauseOffset:
			v.offset, err = parseWholeNumber("OFFSET", 0, operands[0])
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// given keeps an empty operand from reading as a clause that was left out.
func given(operand []byte) []byte {
	if operand == nil {
		return []byte{}
	}
	return operand
}

// open opens the view that the clauses choose, of the board at key.
func (v *boardRead) open(space *state.Space, key []byte, clauses [][]byte, known []clause) error {
	if err := v.parse(clauses, known); err != nil {
		return err
	}
	b, err := space.Board(key)
	if err != nil {
		return err
	}
	return v.Open(b, v.query)
}

// openCounted is open for a command whose clauses follow a count, at args[at].
func (v *boardRead) openCounted(space *state.Space, args [][]byte, at int, known []clause) (count int, err error) {
	count, err = parseRowCount(args[at])
	if err != nil {
		return 0, err
	}
	return count, v.open(space, args[1], args[at+1:], known)
}

func parseRowCount(arg []byte) (int, error) {
	n, err := ParseInt(arg)
	if err != nil {
		return 0, fault.Invalid("count needs a whole number, not " + fault.Quote(arg))
	}
	return int(n), board.CheckCount(int(n))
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
