package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

var boardWriteCommands = []Command{
	{
		Name: "lb.create", Arity: -3, Flags: Grows, Keys: oneKey(Written), write: writes(parseCreateBoard, replyOK[op.CreateBoard]),
		Syntax: "key <BY term <ASC|DESC>>... [FIELD name <INT|FLOAT|TEXT|DECIMAL digits>]... [TIES <FIRST|LAST|MEMBER>] " +
			"[RANKS <SHARED|DENSE> n] [CAP n] [REMEMBER seconds] [PERIOD <ALL|DAY|WEEK|MONTH|QUARTER|YEAR|SEASON first-day days>]... " +
			"[ZONE name] [RETAIN n] [CARRY] [TEAMS n] [ADOPT]",
		Summary: "Creates a board, unless the key holds one with the same definition.",
	},
	{
		Name: "lb.write", Arity: -4, Flags: Fast | Grows, Keys: writtenKey("withrow"), write: writes(parseWriteRow, replyWriteRow),
		Syntax:  "key member <<SET|ADD|MAX|MIN> field value>... [IF <BETTER|NEW|EXISTS>] [ID token] [WITHROW]",
		Summary: "Writes fields of a member's row, and returns its rank.",
	},
	{
		Name: "lb.del", Arity: -3, Keys: oneKey(Written), write: editsMembers(op.DeleteRows),
		Syntax: "key member...", Summary: "Deletes members' rows from the open periods.",
	},
	{
		Name: "lb.hide", Arity: -3, Flags: Grows, Keys: oneKey(Written), write: editsMembers(op.Hide),
		Syntax: "key member...", Summary: "Takes members out of the ranking, and keeps their rows.",
	},
	{
		Name: "lb.show", Arity: -3, Keys: oneKey(Written), write: editsMembers(op.Show),
		Syntax: "key member...", Summary: "Puts hidden members back into the ranking.",
	},
	{
		Name: "lb.join", Arity: -4, Flags: Grows, Keys: oneKey(Written), write: editsMembers(op.Join),
		Syntax: "key team member...", Summary: "Puts members into a team.",
	},
	{
		Name: "lb.leave", Arity: -3, Keys: oneKey(Written), write: editsMembers(op.Leave),
		Syntax: "key member...", Summary: "Takes members out of their teams.",
	},
	{
		Name: "lb.erase", Arity: -2, Flags: Private | AnyKey, ACL: acl.Dangerous, write: writes(parseErase, func(c *Context, o *op.Erase) { c.Out.Int(o.Boards) }),
		Syntax: "member [AS alias]", Summary: "Forgets or renames a member in every board and period.",
	},
	restoreCommand,
}

func parseCreateBoard(o *op.CreateBoard, args [][]byte) error { return o.Parse(args[1], args[2:]) }

// The clauses of LB.WRITE that follow its verbs.
const (
	clauseIf = int(board.Min) + 1 + iota
	clauseID
	clauseWithRow
)

const fieldAndValue = "a field and a value"

var writeClauses = []clause{
	board.Set:     {"set", 2, fieldAndValue, true},
	board.Add:     {"add", 2, fieldAndValue, true},
	board.Max:     {"max", 2, fieldAndValue, true},
	board.Min:     {"min", 2, fieldAndValue, true},
	clauseIf:      {keyword: "if", operands: 1, needs: "BETTER, NEW or EXISTS"},
	clauseID:      {keyword: "id", operands: 1, needs: "a token"},
	clauseWithRow: {keyword: "withrow"},
}

// parseWriteRow leaves o.Result alone: Apply sets it, and uses its memory again.
func parseWriteRow(o *op.WriteRow, args [][]byte) error {
	o.Key, o.Write = args[1], board.Write{Member: args[2], Updates: o.Updates[:0]}
	r := clauseReader{args: args[3:], known: writeClauses} // As a loop's variable it would be copied at each turn.
	for r.more() {
		i, operands, err := r.next()
		switch {
		case err != nil:
			return err
		case i == clauseIf:
			o.If, err = parseCondition(operands[0])
			if err != nil {
				return err
			}
		case i == clauseID:
			o.HasToken, o.Token = true, operands[0]
		case i == clauseWithRow:
			o.WithRow = true
		case len(o.Updates) == boarddef.MaxFields:
			return fault.Invalid("the write names more fields than a board can have")
		default:
			o.Updates = append(o.Updates, board.Update{}) // Filled in place: a copy shows in a profile.
			u := &o.Updates[len(o.Updates)-1]
			u.Verb, u.Field, u.Value = board.Verb(i), operands[0], operands[1]
		}
	}
	return nil
}

func parseCondition(arg []byte) (board.Condition, error) {
	switch {
	case Is(arg, "better"):
		return board.IfBetter, nil
	case Is(arg, "new"):
		return board.IfNew, nil
	case Is(arg, "exists"):
		return board.IfExists, nil
	}
	return board.Always, fault.Invalid("IF needs " + writeClauses[clauseIf].needs + ", not " + fault.Quote(arg))
}

func replyWriteRow(c *Context, o *op.WriteRow) {
	change := &o.Result
	if !o.WithRow {
		c.replyRank(change.Rank)
		return
	}
	c.Out.Array(3)
	c.Out.Bool(change.Changed)
	c.replyRank(change.Before)
	if change.HasRow {
		c.replyRow(&change.Row, &board.Query{})
	} else {
		c.Out.Null()
	}
}

func editsMembers(edit op.MemberEdit) *writer {
	parse := func(o *op.EditMembers, args [][]byte) error {
		*o = op.EditMembers{Key: args[1], Edit: edit, Members: args[2:]}
		if edit == op.Join {
			o.Team, o.Members = args[2], args[3:]
		}
		return nil
	}
	return writes(parse, func(c *Context, o *op.EditMembers) { c.Out.Int(o.Count) })
}

var eraseClauses = []clause{{keyword: "as", operands: 1, needs: "an alias"}}

func parseErase(o *op.Erase, args [][]byte) error {
	*o = op.Erase{Member: args[1]}
	for r := (clauseReader{args: args[2:], known: eraseClauses}); r.more(); {
		_, operands, err := r.next()
		if err != nil {
			return err
		}
		o.HasAlias, o.Alias = true, operands[0]
	}
	return nil
}
