package command

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// This file has the two commands that write rows: LB.WRITE and LB.MWRITE.

const rowSyntax = "key member <<SET|ADD|MAX|MIN> field value|UNSET field>... [EXPECT field value]... " +
	"[IF <BETTER|NEW|EXISTS>] [WITHROW] [WITHPASSED n] [WITHPERIODS] [AT time]"

// revealingClauses are those with which a write tells its caller what a board holds.
var revealingClauses = []string{"withrow", "withpassed", "withperiods", "expect"}

// The clauses of a write that follow its verbs.
const (
	clauseExpect = int(board.Unset) + 1 + iota
	clauseIf
	clauseWithRow
	clauseWithPassed
	clauseWithPeriods
	clauseAt
	clauseID // only in LB.WRITE
)

const fieldAndValue = "a field and a value"

var (
	writeClauses = []clause{
		board.Set:         {"set", 2, fieldAndValue, true},
		board.Add:         {"add", 2, fieldAndValue, true},
		board.Max:         {"max", 2, fieldAndValue, true},
		board.Min:         {"min", 2, fieldAndValue, true},
		board.Unset:       {"unset", 1, "a field", true},
		clauseExpect:      {"expect", 2, fieldAndValue, true},
		clauseIf:          {keyword: "if", operands: 1, needs: "BETTER, NEW or EXISTS"},
		clauseWithRow:     {keyword: "withrow"},
		clauseWithPassed:  {keyword: "withpassed", operands: 1, needs: "a number of members"},
		clauseWithPeriods: {keyword: "withperiods"},
		clauseAt:          {keyword: "at", operands: 1, needs: "a time"},
		clauseID:          {keyword: "id", operands: 1, needs: "a token"},
	}
	rowClauses = writeClauses[:clauseID]
)

func parseWriteRow(o *op.WriteRow, args [][]byte) error { return parseRow(o, args[1:], writeClauses) }

// parseRow reads a key, a member and clauses. It leaves o.Result alone: Apply
// sets it, and uses its memory again.
func parseRow(o *op.WriteRow, args [][]byte, known []clause) error {
	o.Key, o.Write = args[0], board.Write{Member: args[1], Updates: o.Updates[:0], Expectations: o.Expectations[:0]}
	r := clauseReader{args: args[2:], known: known} // As a loop's variable it would be copied at each turn.
	for r.more() {
		i, operands, err := r.next()
		switch {
		case err != nil:
		case i < clauseExpect:
			err = appendUpdate(&o.Updates, board.Verb(i), operands)
		case i == clauseExpect && len(o.Expectations) == boarddef.MaxFields:
			err = errTooManyFields
		case i == clauseExpect:
			o.Expectations = append(o.Expectations, board.Expectation{Field: operands[0], Value: operands[1]})
		case i == clauseIf:
			o.If, err = parseCondition(operands[0])
		case i == clauseID:
			o.HasToken, o.Token = true, operands[0]
		case i == clauseAt:
			o.HasAt = true
			o.At, err = period.ParseTime("AT", operands[0])
		case i == clauseWithRow:
			o.WithRow = true
		case i == clauseWithPassed:
			o.WithRow = true
			o.WithPassed, err = parseWholeNumber("WITHPASSED", 1, operands[0])
		case i == clauseWithPeriods:
			o.WithRow, o.WithPeriods = true, true
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var errTooManyFields = fault.Invalid("the write names more fields than a board can have")

func appendUpdate(updates *[]board.Update, verb board.Verb, operands [][]byte) error {
	if len(*updates) == boarddef.MaxFields {
		return errTooManyFields
	}
	*updates = append(*updates, board.Update{}) // Filled in place: a copy shows in a profile.
	u := &(*updates)[len(*updates)-1]
	u.Verb, u.Field = verb, operands[0]
	if verb != board.Unset {
		u.Value = operands[1]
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
	c.Out.Array(3 + countTrue(o.WithPassed > 0, o.WithPeriods))
	c.Out.Bool(change.Changed)
	c.replyRank(change.Before)
	if change.HasRow {
		c.replyRow(&change.Row, &board.Query{})
	} else {
		c.Out.Null()
	}
	if o.WithPassed > 0 {
		c.Out.Strings(change.Passed...)
	}
	if o.WithPeriods {
		c.Out.Array(len(change.Periods))
		for _, p := range change.Periods {
			c.Out.Array(4)
			c.Out.BulkString(p.Label)
			c.Out.Bool(p.Changed)
			c.replyRank(p.Before)
			c.replyRank(p.Rank)
		}
	}
}

func countTrue(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func parseWriteRows(o *op.WriteRows, args [][]byte) error {
	o.Token, o.HasToken, args = cutToken(args)
	o.Rows = o.Rows[:0]
	for len(args) > 0 {
		row, rest, err := cutRow(args)
		i := len(o.Rows)
		if i == op.MaxRows {
			return op.ErrRowCount
		}
		o.Rows = slices.Grow(o.Rows, 1)[:i+1] // A row of an earlier command keeps its memory.
		if err == nil {
			err = parseRow(&o.Rows[i], row, rowClauses)
		}
		if err != nil {
			return board.RowError(i, err)
		}
		args = rest
	}
	return nil
}

// cutToken takes the name of LB.MWRITE and its ID off its arguments.
func cutToken(args [][]byte) (token []byte, found bool, rows [][]byte) {
	if Is(args[1], "id") {
		return args[2], true, args[3:]
	}
	return nil, false, args[1:]
}

// cutRow returns the words between the ROW at the start of args and the next ROW.
// A member, a field or a value may be spelled like that keyword, so it steps
// from clause to clause.
func cutRow(args [][]byte) (row, rest [][]byte, err error) {
	if len(args) < 3 || !Is(args[0], "row") {
		return nil, nil, fault.Invalid("LB.MWRITE needs ROW, a key and a member at " + fault.Quote(args[0]))
	}
	r := clauseReader{args: args[3:], known: rowClauses}
	for r.more() && !Is(r.args[0], "row") {
		if Is(r.args[0], "id") {
			return nil, nil, fault.Invalid("LB.MWRITE has one ID, before its first ROW")
		}
		if _, _, err := r.next(); err != nil {
			return nil, nil, err
		}
	}
	return args[1 : len(args)-len(r.args)], r.args, nil
}

// appendRowKeys appends the keys of LB.MWRITE, as Command.AppendKeys does.
func appendRowKeys(keys []Key, args [][]byte) (_ []Key, ok bool) {
	_, _, args = cutToken(args)
	for len(args) > 0 {
		row, rest, err := cutRow(args)
		if err != nil {
			return keys, false
		}
		keys, args = append(keys, Key{row[0], Written | readIfAny(row[2:], revealingClauses)}), rest
	}
	return keys, true
}

func replyWriteRows(c *Context, o *op.WriteRows) {
	c.Out.Array(len(o.Rows))
	for i := range o.Rows {
		replyWriteRow(c, &o.Rows[i])
	}
}
