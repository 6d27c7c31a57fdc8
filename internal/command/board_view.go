package command

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A boardRead is the memory of a read, kept in the Context so that reads
// allocate nothing.
type boardRead struct {
	board.View
	query     board.Query
	selection board.Selection
	after     []byte         // of LB.GROUPS
	updates   []board.Update // of LB.PLACE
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
	clauseWhere
	clauseWithin
	clauseWithTeam
	clauseWithPrevious
	clauseBetween
	clauseOffset
	clauseWithTies
	clauseAfter
	clauseSet
)

var (
	readClauses = []clause{
		clausePeriod:       {keyword: "period", operands: 1, needs: "a kind, kind:-n or a label"},
		clauseTeams:        {keyword: "teams"},
		clauseTeam:         {keyword: "team", operands: 1, needs: "the name of a team"},
		clauseWhere:        {keyword: "where", operands: 2, needs: fieldAndValue},
		clauseWithin:       {keyword: "within", operands: 1, needs: "a field"},
		clauseWithTeam:     {keyword: "withteam"},
		clauseWithPrevious: {keyword: "withprevious"},
		clauseBetween:      {keyword: "between", operands: 2, needs: "a low and a high value"},
		clauseOffset:       {keyword: "offset", operands: 1, needs: "a number of rows"},
		clauseWithTies:     {keyword: "withties"},
		clauseAfter:        {keyword: "after", operands: 1, needs: "a value"},
		clauseSet:          {keyword: "set", operands: 2, needs: fieldAndValue, repeats: true},
	}
	viewClauses   = readClauses[:clauseWithPrevious+1]
	countClauses  = readClauses[:clauseBetween+1]
	topClauses    = readClauses[:clauseWithTies+1]
	exportClauses = only(readClauses, clausePeriod, clauseTeams, clauseWhere)
	groupsClauses = only(readClauses, clausePeriod, clauseAfter)
	placeClauses  = only(readClauses, clausePeriod, clauseTeam, clauseWhere, clauseSet)
)

func (v *boardRead) parse(args [][]byte, known []clause) error {
	v.query, v.selection, v.after, v.updates = board.Query{}, board.Selection{}, nil, v.updates[:0]
	for r := (clauseReader{args: args, known: known}); r.more(); {
		i, operands, err := r.next()
		if err == nil {
			err = v.take(i, operands)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take notes one of readClauses.
func (v *boardRead) take(clause int, operands [][]byte) (err error) {
	switch clause {
	case clausePeriod:
		v.query.Period = given(operands[0])
	case clauseTeams:
		v.query.Teams = true
	case clauseTeam:
		v.query.Team = given(operands[0])
	case clauseWhere:
		v.query.Where, v.query.Value = given(operands[0]), given(operands[1])
	case clauseWithin:
		v.query.Within = given(operands[0])
	case clauseWithTeam:
		v.query.WithTeam = true
	case clauseWithPrevious:
		v.query.WithPrevious = true
	case clauseBetween:
		v.selection.Low, v.selection.High = given(operands[0]), given(operands[1])
	case clauseOffset:
		v.selection.Offset, err = parseWholeNumber("OFFSET", 0, operands[0])
	case clauseWithTies:
		v.selection.WithTies = true
	case clauseAfter:
		v.after = given(operands[0])
	case clauseSet:
		err = appendUpdate(&v.updates, board.Set, operands)
	}
	return err
}

// guessGroup returns the field that WITHIN or WHERE seems to name among some arguments, or nil.
func guessGroup(args [][]byte) []byte {
	for i := 1; i < len(args); i++ {
		if Is(args[i-1], "within") || Is(args[i-1], "where") {
			return args[i]
		}
	}
	return nil
}

// given makes an empty operand non-nil, since nil stands for a clause that was left out.
func given(operand []byte) []byte {
	if operand == nil {
		return []byte{}
	}
	return operand
}

// open opens the view that the clauses choose, of the board at key. member is the
// one that the command is about, or nil.
func (v *boardRead) open(space *state.Space, key, member []byte, clauses [][]byte, known []clause) error {
	if err := v.parse(clauses, known); err != nil {
		return err
	}
	b, err := space.Board(key)
	if err != nil {
		return err
	}
	v.query.Member = member
	return v.Open(b, v.query)
}

// openCounted is open for a command whose clauses follow a count, at args[at].
func (v *boardRead) openCounted(space *state.Space, member []byte, args [][]byte, at int, known []clause) (count int, err error) {
	count, err = parseRowCount(args[at])
	if err != nil {
		return 0, err
	}
	return count, v.open(space, args[1], member, args[at+1:], known)
}

// selectRows returns the positions of up to count rows of those that the clauses select.
func (v *boardRead) selectRows(count int) (from, to int, err error) {
	v.selection.Count = count
	return v.Select(v.selection)
}

func parseRowCount(arg []byte) (int, error) {
	n, err := ParseInt(arg)
	if err != nil {
		return 0, fault.Invalid("count needs a whole number, not " + fault.Quote(arg))
	}
	return int(n), board.CheckCount(int(n))
}
