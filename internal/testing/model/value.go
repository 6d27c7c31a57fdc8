package model

import (
	"math"
	"math/big"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

type field struct {
	name   string
	holds  string // the type
	digits int
}

// A value is a number or a text, and never changes. Nil is unset.
type value struct {
	number *big.Rat
	text   string
}

var zero = &value{number: new(big.Rat)}

func orZero(v *value) *big.Rat {
	if v == nil {
		return zero.number
	}
	return v.number
}

func (f field) parse(text string) *value {
	if f.holds == "TEXT" {
		return &value{text: text}
	}
	n, isNumber := parseNumber(text)
	require(isNumber)
	return f.fit(n)
}

// parseNumber is big.Rat's parser, less its fractions and other bases.
func parseNumber(text string) (*big.Rat, bool) {
	for _, c := range text {
		if (c < '0' || c > '9') && c != '+' && c != '-' && c != '.' && c != 'e' && c != 'E' {
			return nil, false
		}
	}
	return new(big.Rat).SetString(text)
}

// fit returns n as the field holds it. Only FLOAT rounds.
func (f field) fit(n *big.Rat) *value {
	if f.holds == "FLOAT" {
		rounded, _ := n.Float64()
		require(!math.IsInf(rounded, 0))
		return &value{number: new(big.Rat).SetFloat64(rounded)}
	}
	units := new(big.Rat).Mul(n, big.NewRat(int64(math.Pow10(f.digits)), 1))
	require(units.IsInt() && units.Num().BitLen() < 64)
	return &value{number: n}
}

func (f field) print(v *value) reply {
	switch {
	case v == nil:
		return casetest.Nil
	case f.holds == "TEXT":
		return casetest.String(v.text)
	case f.holds == "FLOAT":
		rounded, _ := v.number.Float64()
		return casetest.String(printScore(rounded))
	}
	return casetest.String(v.number.FloatString(f.digits))
}

// printScore borrows the engine's printing, which is tested against Redis.
func printScore(score float64) string { return string(number.AppendFloat(nil, score)) }

func (v *value) String() string {
	switch {
	case v == nil:
		return "unset"
	case v.number == nil:
		return strconv.Quote(v.text)
	}
	return v.number.String()
}

// of returns the term's value, or nil while it is unset.
func (t term) of(values []*value) *big.Rat {
	switch {
	case values[t.field] == nil:
		return nil
	case t.divisor < 0:
		return values[t.field].number
	case orZero(values[t.divisor]).Sign() <= 0:
		return nil
	}
	return new(big.Rat).Quo(values[t.field].number, values[t.divisor].number)
}

// compare is negative if the term puts a ahead of b.
func (t term) compare(a, b *big.Rat) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case t.desc:
		return b.Cmp(a)
	}
	return a.Cmp(b)
}
