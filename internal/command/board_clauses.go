package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A clause is a keyword of an LB.* command, and the operands that follow it.
type clause struct {
	keyword  string // in lower case
	operands int
	needs    string // the operands, in words
	repeats  bool
}

// only returns the clauses with the given indexes, each at its index. The others are blank.
func only(clauses []clause, indexes ...int) []clause {
	chosen := make([]clause, slices.Max(indexes)+1)
	for _, i := range indexes {
		chosen[i] = clauses[i]
	}
	return chosen
}

// A clauseReader reads the clauses that follow a command's fixed arguments,
// which come in any order. Since each has a fixed length, an operand may be
// spelled like a keyword.
type clauseReader struct {
	args  [][]byte
	known []clause
	seen  uint
}

func (r *clauseReader) more() bool { return len(r.args) > 0 }

// next returns the index in known of the next clause, and its operands.
func (r *clauseReader) next() (int, [][]byte, error) {
	word, rest := r.args[0], r.args[1:]
	i := slices.IndexFunc(r.known, func(c clause) bool { return Is(word, c.keyword) })
	if i < 0 || len(word) == 0 {
		return 0, nil, errUnknownClause(word, r.known)
	}
	c := &r.known[i]
	switch {
	case len(rest) < c.operands:
		return 0, nil, fault.Invalid(strings.ToUpper(c.keyword) + " needs " + c.needs)
	case r.seen&(1<<i) != 0 && !c.repeats:
		return 0, nil, fault.Invalid(strings.ToUpper(c.keyword) + " is given twice")
	}
	r.args, r.seen = rest[c.operands:], r.seen|1<<i
	return i, rest[:c.operands], nil
}

func errUnknownClause(word []byte, known []clause) error {
	var keywords []string
	for _, c := range known {
		if c.keyword != "" {
			keywords = append(keywords, strings.ToUpper(c.keyword))
		}
	}
	return fault.Invalid("unknown clause " + fault.Quote(word) + ": this command takes " + strings.Join(keywords, ", "))
}

// parseWholeNumber reads an operand of an LB.* command. An error calls it what.
func parseWholeNumber(what string, least int, arg []byte) (int, error) {
	n, err := ParseInt(arg)
	if err != nil || n < int64(least) {
		return 0, fault.Invalid(fmt.Sprintf("%s needs a whole number of at least %d, not %s", what, least, fault.Quote(arg)))
	}
	return int(n), nil
}
