package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
)

const definitionSyntax = "<BY term <ASC|DESC>>... [FIELD name <INT|FLOAT|TEXT|DECIMAL digits|DURATION digits>]... " +
	"[LET name expression]... [QUALIFY field value] [PROFILE field]... [GROUP field [SIZE n [PER field]]]... " +
	"[TIES <FIRST|LAST|MEMBER>] [RANKS <SHARED|DENSE> n] [CAP n] [REMEMBER seconds] " +
	"[PERIOD <ALL|DAY|WEEK|MONTH|QUARTER|YEAR|SEASON first-day days|EVERY length|ROUND|LAST n kind>]... [COMBINE field <SUM|MAX|MIN|LAST>]... " +
	"[DAYSTART hh:mm] [WEEKSTART weekday] [OPENS time] [CLOSES time] [GRACE seconds] " +
	"[ZONE name] [RETAIN n] [CARRY] [TEAMS n] [ZSET]"

var boardWriteCommands = []Command{
	{
		Name: "lb.create", Arity: -3, Flags: Grows, Keys: oneKey(Written), write: writes(parseCreateBoard, replyOK[op.CreateBoard]),
		Syntax:  "key " + definitionSyntax + " [ADOPT]",
		Summary: "Creates a board, unless the key holds one with the same definition.",
	},
	{
		// It lacks Grows, since a lower RETAIN frees memory. What a change needs is judged by its Forecast.
		Name: "lb.alter", Arity: -3, Keys: oneKey(Written), ACL: acl.Dangerous, write: writes(parseAlterBoard, replyOK[op.AlterBoard]),
		Syntax: "key " + definitionSyntax + " [FORCE]", Summary: "Gives a board a new definition.",
	},
	{
		Name: "lb.write", Arity: -4, Flags: Fast | Grows, Keys: writtenKey(revealingClauses...), write: writes(parseWriteRow, replyWriteRow),
		Syntax: rowSyntax + " [ID token]", Summary: "Writes fields of a member's row, and returns its rank.",
	},
	{
		Name: "lb.mwrite", Arity: -4, Flags: Grows, Keys: foundKeys(appendRowKeys, Written), write: writes(parseWriteRows, replyWriteRows),
		Syntax: "[ID token] <ROW " + rowSyntax + ">...", Summary: "Writes several rows, on any boards, all or none.",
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
		Syntax: "member [AS alias] [PREFIX prefix]", Summary: "Forgets or renames a member in every board and period.",
	},
	amendCommand,
	nextCommand,
	restoreCommand,
}

func parseCreateBoard(o *op.CreateBoard, args [][]byte) error { return o.Parse(args[1], args[2:]) }

func parseAlterBoard(o *op.AlterBoard, args [][]byte) error { return o.Parse(args[1], args[2:]) }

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

const (
	clauseAs = iota
	clausePrefix
)

var eraseClauses = []clause{
	clauseAs:     {keyword: "as", operands: 1, needs: "an alias"},
	clausePrefix: {keyword: "prefix", operands: 1, needs: "the start of the boards' keys"},
}

func parseErase(o *op.Erase, args [][]byte) error {
	*o = op.Erase{Member: args[1]}
	for r := (clauseReader{args: args[2:], known: eraseClauses}); r.more(); {
		switch i, operands, err := r.next(); {
		case err != nil:
			return err
		case i == clauseAs:
			o.HasAlias, o.Alias = true, operands[0]
		default:
			o.Prefix = operands[0]
		}
	}
	return nil
}
