package boarddef

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// An Expression is the rule of a computed field.
type Expression struct {
	text   string // without spaces, and with min and max in lower case
	root   *node
	fields []int
}

// A node is an operation on two other nodes, a field or a constant.
type node struct {
	operator    operator
	left, right *node

	field int   // of opField
	scale int64 // of opField: the power of ten by which its word is multiplied

	constant *big.Int // of opConstant, without its point
	digits   int      // of opConstant: how many of them follow the point
	word     int64    // of opConstant: the constant, or overflow
}

type operator uint8

const (
	opField operator = iota
	opConstant
	opAdd
	opSubtract
	opMultiply
	opMin
	opMax
)

// String returns the expression's text, which is the same for expressions that
// differ only in spaces.
func (e *Expression) String() string { return e.text }

// Evaluate returns the computed field's word for a row, and whether it is in
// range. If it is not, the word is the nearer end of the range. Evaluate
// allocates only if some step of the calculation needs more than 64 bits.
func (e *Expression) Evaluate(row []int64) (word int64, ok bool) {
	anySet := false
	for _, field := range e.fields {
		anySet = anySet || row[field] != number.Unset
	}
	if !anySet {
		return number.Unset, true
	}
	if word := e.root.evaluate(row); word != overflow {
		return word, true
	}
	exact := e.root.evaluateBig(row)
	if exact.BitLen() < 64 {
		return exact.Int64(), true
	}
	return int64(exact.Sign()) * math.MaxInt64, false
}

// overflow is the result of a step that 64 bits cannot hold, and of every step
// that uses such a result. No value in range has this word.
const overflow = math.MinInt64

func (n *node) evaluate(row []int64) int64 {
	switch n.operator {
	case opField:
		return multiply(orZero(row[n.field]), n.scale)
	case opConstant:
		return n.word
	}
	a, b := n.left.evaluate(row), n.right.evaluate(row)
	switch {
	case a == overflow || b == overflow:
		return overflow
	case n.operator == opMultiply:
		return multiply(a, b)
	case n.operator == opMin:
		return min(a, b)
	case n.operator == opMax:
		return max(a, b)
	case n.operator == opSubtract:
		b = -b
	}
	if sum, ok := number.Int.Add(a, b); ok {
		return sum
	}
	return overflow
}

func (n *node) evaluateBig(row []int64) *big.Int {
	switch n.operator {
	case opField:
		return new(big.Int).Mul(big.NewInt(orZero(row[n.field])), big.NewInt(n.scale))
	case opConstant:
		return n.constant
	}
	a, b := n.left.evaluateBig(row), n.right.evaluateBig(row)
	switch {
	case n.operator == opAdd:
		return new(big.Int).Add(a, b)
	case n.operator == opSubtract:
		return new(big.Int).Sub(a, b)
	case n.operator == opMultiply:
		return new(big.Int).Mul(a, b)
	case (n.operator == opMin) == (a.Cmp(b) < 0):
		return a
	}
	return b
}

func orZero(word int64) int64 {
	if word == number.Unset {
		return 0
	}
	return word
}

func multiply(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b))); high != 0 || low > math.MaxInt64 {
		return overflow
	}
	return a * b
}

// yields returns how many digits after the point n's value can have.
func (n *node) yields(fields []Field) int {
	switch n.operator {
	case opField:
		return int(fields[n.field].Type)
	case opConstant:
		return n.digits
	case opMultiply:
		return n.left.yields(fields) + n.right.yields(fields)
	}
	return max(n.left.yields(fields), n.right.yields(fields))
}

// scaleTo makes n count in units of the given digit after the point, which is
// no less than it yields. Only fields and constants are scaled, so that all the
// operations work on plain integers.
func (n *node) scaleTo(digits int, fields []Field) {
	switch n.operator {
	case opField:
		n.scale = int64(math.Pow10(digits - n.yields(fields)))
	case opConstant:
		n.constant.Mul(n.constant, big.NewInt(int64(math.Pow10(digits-n.digits))))
		n.digits, n.word = digits, overflow
		if n.constant.IsInt64() {
			n.word = n.constant.Int64()
		}
	case opMultiply:
		left := n.left.yields(fields)
		n.left.scaleTo(left, fields)
		n.right.scaleTo(digits-left, fields)
	default:
		n.left.scaleTo(digits, fields)
		n.right.scaleTo(digits, fields)
	}
}
