package board

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// notCombined stands for a field whose value in a window does not come from the base
// periods: a profile, or a computed field of a member.
const notCombined = boarddef.CombineDefault

// findCombines sets how a window combines each field, and then Arrival, which follows them.
func (s *rowSchema) findCombines(ofTeams bool) {
	for i := range s.fields {
		switch f := &s.fields[i]; {
		case ofTeams:
			s.combines = append(s.combines, boarddef.CombineSum)
		case f.Profile || f.Computed():
			s.combines = append(s.combines, notCombined)
		default:
			s.combines = append(s.combines, f.Combines())
		}
	}
	s.combines = append(s.combines, boarddef.CombineMax)
}

// adjust changes the words of a window's row as the words of one of its base rows go from
// before to after. A row that does not exist has unset words, and latest says that no later
// period is in the window. adjust returns false if the result depends on the other base rows.
func (s *rowSchema) adjust(words, before, after []int64, latest bool) bool {
	for i, how := range s.combines {
		switch word, was, is := words[i], before[i], after[i]; {
		case how == notCombined || was == is:
		case word == number.Unset:
			words[i] = is
		case how == boarddef.CombineSum:
			sum, inRange := shiftTotal(word, was, is)
			stopped, mayBeUnset := word == math.MaxInt64 || word == -math.MaxInt64, is == number.Unset && sum == 0
			if !inRange || stopped || mayBeUnset {
				return false
			}
			words[i] = sum
		case is != number.Unset && prevails(how, is, word, latest):
			words[i] = is
		case was == word || how == boarddef.CombineLast && was == number.Unset:
			return false
		}
	}
	return true
}

// prevails reports whether MAX, MIN or LAST takes a value in place of another. Both are set.
func prevails(how boarddef.Combine, value, other int64, isLater bool) bool {
	switch how {
	case boarddef.CombineMax:
		return value > other
	case boarddef.CombineMin:
		return value < other
	}
	return isLater
}

// fieldLike returns the index of the field that has the name and the type of a field of
// another schema, or -1.
func (s *rowSchema) fieldLike(other *rowSchema, field int) int {
	if s == other {
		return field
	}
	like := &other.fields[field]
	for i := range s.fields {
		if f := &s.fields[i]; f.Name == like.Name && f.Type == like.Type {
			return i
		}
	}
	return -1
}
