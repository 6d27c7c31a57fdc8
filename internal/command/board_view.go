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
