package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// This file has the commands that list, end and correct periods.

var (
	periodsCommand = Command{
		Name: "lb.periods", Arity: -2, Keys: oneKey(Read), read: lbPeriods,
		Syntax: "key [KIND kind] [FINAL] [COUNT n]", Summary: "Lists the periods that a board keeps.",
	}
	nextCommand = Command{
		Name: "lb.next", Arity: 3, Flags: Grows, Keys: oneKey(Written), ACL: acl.Dangerous,
		write:  writes(parseNextRound, func(c *Context, o *op.NextRound) { c.Out.BulkString(o.Open) }),
		Syntax: "key label", Summary: "Ends the open round if it has that label, and returns the label of the open round.",
	}
	amendCommand = Command{
		Name: "lb.amend", Arity: -5, Flags: Grows, Keys: oneKey(Written), ACL: acl.Dangerous,
		write:   writes(parseAmend, func(c *Context, o *op.Amend) { c.replyRank(o.Result.Rank) }),
		Syntax:  "key period member <<<SET|ADD|MAX|MIN> field value|UNSET field>...|DELETE|HIDE|SHOW> [TEAMS] [ID token]",
		Summary: "Corrects one row of one period, even a final one, and returns its rank.",
	}
)

const (
	clauseKind = iota
	clauseFinal
	clauseListed
)

var listingClauses = []clause{
	clauseKind:   {keyword: "kind", operands: 1, needs: "a kind of period"},
	clauseFinal:  {keyword: "final"},
	clauseListed: {keyword: "count", operands: 1, needs: "a number of periods"},
}

func parseListing(args [][]byte) (l board.Listing, err error) {
	for r := (clauseReader{args: args, known: listingClauses}); r.more(); {
		i, operands, err := r.next()
		switch {
		case err != nil:
		case i == clauseKind:
			l.Kind = append([]byte{}, operands[0]...) // not nil, even if it is empty
		case i == clauseFinal:
			l.Final = true
		default:
			l.HasCount = true
			l.Count, err = parseRowCount(operands[0])
		}
		if err != nil {
			return l, err
		}
	}
	return l, nil
}

func lbPeriods(c *Context, space *state.Space, args [][]byte) error {
	listing, err := parseListing(args[2:])
	if err != nil {
		return err
	}
	b, err := space.Board(args[1])
	if err != nil {
		return err
	}
	count, periods, err := b.Periods(listing)
	if err != nil || c.long(count) {
		return err
	}
	c.Out.Array(count)
	for p := range periods {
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

func parseNextRound(o *op.NextRound, args [][]byte) error {
	o.Key, o.Label = args[1], args[2]
	return nil
}

// The indexes of the clauses of LB.AMEND that follow its verbs. The index of DELETE, HIDE
// or SHOW is that of the last verb plus its board.Action.
const (
	clauseDelete  = int(board.Unset) + int(board.DeleteRow)
	clauseOfTeam  = int(board.Unset) + int(board.ShowRow) + 1
	clauseAmendID = clauseOfTeam + 1
)

var amendClauses = append(writeClauses[:clauseDelete:clauseDelete],
	clause{keyword: "delete"}, clause{keyword: "hide"}, clause{keyword: "show"}, clause{keyword: "teams"}, writeClauses[clauseID])

func parseAmend(o *op.Amend, args [][]byte) error {
	o.Key, o.Amendment = args[1], board.Amendment{Period: args[2], Write: board.Write{Member: args[3], Updates: o.Updates[:0]}}
	r := clauseReader{args: args[4:], known: amendClauses}
	for r.more() {
		i, operands, err := r.next()
		switch {
		case err != nil:
		case i < clauseDelete:
			err = appendUpdate(&o.Updates, board.Verb(i), operands)
		case i == clauseOfTeam:
			o.Teams = true
		case i == clauseAmendID:
			o.HasToken, o.Token = true, operands[0]
		case o.Action != board.UpdateRow:
			err = fault.Invalid("DELETE, HIDE and SHOW exclude each other")
		default:
			o.Action = board.Action(i - int(board.Unset))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
