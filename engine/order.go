package engine

import (
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Term is one step of a board's order.
type Term struct{ name, direction string }

// Asc ranks the lower value of a field ahead. A name such as "total/count" is
// the exact ratio of two fields. An unset value is last.
func Asc(name string) Term { return Term{name, "ASC"} }

// Desc is like [Asc], but ranks the higher value ahead.
func Desc(name string) Term { return Term{name, "DESC"} }

// Carry makes each period start with every row of the one before, at zero.
// Where it stands among the terms, rows go by their final position then.
func Carry() Term { return Term{direction: "CARRY"} }

// Name returns the term's field or ratio. It is empty for [Carry].
func (t Term) Name() string { return t.name }

// Descending reports whether the higher value ranks ahead.
func (t Term) Descending() bool { return t.direction == "DESC" }

// MarshalText writes the term as LB.CREATE has it: "score DESC", "total/count ASC" or "CARRY".
func (t Term) MarshalText() ([]byte, error) {
	if t == Carry() || t == (Term{}) {
		return []byte(t.direction), nil
	}
	return []byte(t.name + " " + t.direction), nil
}

// UnmarshalText reads what MarshalText writes, with its keyword in any case.
func (t *Term) UnmarshalText(text []byte) error {
	name, direction, _ := strings.Cut(string(text), " ")
	switch {
	case len(text) == 0:
		*t = Term{}
	case strings.EqualFold(direction, "ASC"):
		*t = Asc(name)
	case strings.EqualFold(direction, "DESC"):
		*t = Desc(name)
	case strings.EqualFold(string(text), "CARRY"):
		*t = Carry()
	default:
		return fault.Invalid("a term is a field or a ratio with ASC or DESC, or CARRY, not " + fault.Quote(text))
	}
	return nil
}

// UnmarshalJSON reads a string as UnmarshalText does. It ignores {}, which the first release wrote.
func (t *Term) UnmarshalJSON(data []byte) error { return unmarshalString(data, t) }

// Ties says which of two rows is ahead if they are equal in every term.
type Ties string

// The orders among ties.
const (
	TiesFirst  Ties = "FIRST"  // the row that reached its values first
	TiesLast   Ties = "LAST"   // the row that reached them last
	TiesMember Ties = "MEMBER" // the smaller member, byte by byte
)

// Ranks says which rows share a rank.
type Ranks struct {
	kind  boarddef.Ranks
	terms int
}

// SharedRanks gives one rank to rows that are equal in that many of the first
// terms, and skips the next ranks: 1, 2, 2, 4.
func SharedRanks(terms int) Ranks { return Ranks{boarddef.RanksShared, terms} }

// DenseRanks is like [SharedRanks], but skips no rank: 1, 2, 2, 3.
func DenseRanks(terms int) Ranks { return Ranks{boarddef.RanksDense, terms} }

// Terms returns in how many of the first terms rows must be equal to share a
// rank. It is 0 if no rows share one.
func (r Ranks) Terms() int { return r.terms }

// Dense reports whether r comes from [DenseRanks].
func (r Ranks) Dense() bool { return r.kind == boarddef.RanksDense }

// MarshalText writes r as LB.CREATE has it, such as "SHARED 1" or "DENSE 2". The default is empty.
func (r Ranks) MarshalText() ([]byte, error) {
	switch {
	case r == Ranks{}:
		return nil, nil
	case r.Dense():
		return []byte("DENSE " + strconv.Itoa(r.terms)), nil
	}
	return []byte("SHARED " + strconv.Itoa(r.terms)), nil
}

// UnmarshalText reads what MarshalText writes, with its keyword in any case.
func (r *Ranks) UnmarshalText(text []byte) error {
	kind, count, _ := strings.Cut(string(text), " ")
	terms, err := strconv.Atoi(count)
	switch {
	case len(text) == 0:
		*r = Ranks{}
	case err == nil && strings.EqualFold(kind, "SHARED"):
		*r = SharedRanks(terms)
	case err == nil && strings.EqualFold(kind, "DENSE"):
		*r = DenseRanks(terms)
	default:
		return fault.Invalid("ranks are SHARED or DENSE with a number of terms, not " + fault.Quote(text))
	}
	return nil
}

// UnmarshalJSON reads a string as UnmarshalText does. It ignores {}, which the first release wrote.
func (r *Ranks) UnmarshalJSON(data []byte) error { return unmarshalString(data, r) }
