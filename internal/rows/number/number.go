// Package number is the arithmetic of fields and scores: how they are read,
// held in one word, added and printed.
package number

import (
	"math"
	"strconv"
)

// A Type is the type of a field. The values 1 to MaxDigits are DECIMAL with
// that many digits after the point, which makes INT a DECIMAL with none.
type Type uint8

// The types.
const (
	Int   Type = 0
	Float Type = MaxDigits + 1
	Text  Type = MaxDigits + 2
)

// MaxDigits is the most digits that a DECIMAL has after its point.
const MaxDigits = 9

// Exact reports whether t is INT or DECIMAL.
func (t Type) Exact() bool { return t <= MaxDigits }

// String returns t as a definition spells it.
func (t Type) String() string {
	switch t {
	case Int:
		return "INT"
	case Float:
		return "FLOAT"
	case Text:
		return "TEXT"
	}
	return "DECIMAL " + strconv.Itoa(int(t))
}

// Unset is the word of a field that has no value. No type uses it otherwise.
const Unset = math.MinInt64

// A Value is a number of some type. Values of one type order as their words
// do: an exact value's word counts units of its last digit, and a float's is
// its bits, rearranged.
type Value struct {
	Word int64
	Type Type
}

// FloatValue returns f as a Value. It keeps the sign of zero.
func FloatValue(f float64) Value {
	return Value{flipNegative(int64(math.Float64bits(f))), Float}
}

// flipNegative turns sign and magnitude into two's complement order, and back.
func flipNegative(w int64) int64 { return w ^ int64(uint64(w>>63)>>1) }

// Float returns the float nearest to v.
func (v Value) Float() float64 {
	switch v.Type {
	case Float:
		return math.Float64frombits(uint64(flipNegative(v.Word)))
	case Int:
		return float64(v.Word)
	}
	var buf [24]byte
	f, _ := strconv.ParseFloat(string(v.Append(buf[:0])), 64) // it reads all that Append prints
	return f
}

// Add returns the sum of two words of type t, and whether t can hold it.
func (t Type) Add(a, b int64) (int64, bool) {
	if t == Float {
		sum := Value{a, t}.Float() + Value{b, t}.Float()
		return FloatValue(sum).Word, !math.IsInf(sum, 0)
	}
	sum := a + b
	return sum, (sum > a) == (b > 0) && sum != Unset
}
