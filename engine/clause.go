package engine

import (
	"math"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// Operand is what a field can be given. A string is the text of a [Text] field,
// or a number such as "0.95". A float stands for the shortest digits that read
// back as it. Nothing is rounded to fit an [Int] or a [Decimal]. A
// [time.Duration] is seconds in a [Duration] field, and nanoseconds in any other.
type Operand interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~string
}

// A Clause is a part of a write: what to do to one field, or an option.
type Clause struct {
	field, text string
	bits        uint64
	operand     reflect.Kind // String, Int, Uint, Float32 or Float64
	duration    bool         // the operand is a time.Duration
	role        role
	verb        board.Verb
	when        board.Condition
}

type role uint8

const (
	roleUpdate role = iota + 1
	roleIf
	roleID
	roleWithRow
	roleExpect
	roleWithPassed
	roleWithPeriods
	roleAt
)

// Set gives a field a value.
func Set[T Operand](field string, value T) Clause { return update(board.Set, field, value) }

// Add adds to a field, which counts as 0 while it is unset.
func Add[T Operand](field string, value T) Clause { return update(board.Add, field, value) }

// Max gives a field a value, unless it has a greater one.
func Max[T Operand](field string, value T) Clause { return update(board.Max, field, value) }

// Min gives a field a value, unless it has a smaller one.
func Min[T Operand](field string, value T) Clause { return update(board.Min, field, value) }

// Unset takes a field's value away. Like any write, it creates the row.
func Unset(field string) Clause { return update(board.Unset, field, "") }

// Expect refuses the write with [ErrUnexpected] unless a field of the member's row
// has that value now. A missing row or an unset field counts as 0, or as "".
func Expect[T Operand](field string, value T) Clause {
	c := update(board.Set, field, value)
	c.role = roleExpect
	return c
}

// IfBetter applies the write only if there is no row, or the row that would
// result is strictly ahead of it by the board's terms.
func IfBetter() Clause { return Clause{role: roleIf, when: board.IfBetter} }

// IfNew applies the write only if the member has no row.
func IfNew() Clause { return Clause{role: roleIf, when: board.IfNew} }

// IfExists applies the write only if the member has a row.
func IfExists() Clause { return Clause{role: roleIf, when: board.IfExists} }

// ID makes a retry safe. While the board remembers the token, the same write
// changes nothing and gets the first [Change] again, and another is refused.
func ID(token string) Clause { return Clause{role: roleID, text: token} }

// At says when the write happened. In each kind it goes to the period that holds that
// time, unless that is final or beyond [Definition.Retain]. If none takes it, the error
// is [ErrNotOpen]. A time up to a minute ahead counts as now.
func At(t time.Time) Clause { return Clause{role: roleAt, bits: uint64(millisOf(t))} }

// WithRow asks for [Change.Row] and [Change.Before].
func WithRow() Clause { return Clause{role: roleWithRow} }

// WithPassed is [WithRow], and asks for up to 1,000 members in [Change.Passed].
func WithPassed(members int) Clause { return Clause{role: roleWithPassed, bits: uint64(members)} }

// WithPeriods is [WithRow], and asks for [Change.Periods].
func WithPeriods() Clause { return Clause{role: roleWithPeriods} }

func update[T Operand](verb board.Verb, field string, value T) Clause {
	c := Clause{role: roleUpdate, verb: verb, field: field}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		c.operand, c.bits = reflect.Int, uint64(v.Int())
		c.duration = v.Type() == reflect.TypeFor[time.Duration]()
	case v.CanUint():
		c.operand, c.bits = reflect.Uint, v.Uint()
	case v.CanFloat():
		c.operand, c.bits = v.Kind(), math.Float64bits(v.Float())
	default:
		// Through reflect, value would escape, and each number be allocated.
		c.operand, c.text = reflect.String, *(*string)(unsafe.Pointer(&value))
	}
	return c
}

// appendOperand appends the operand as a client would have sent it.
func (c *Clause) appendOperand(dst []byte) []byte {
	switch c.operand {
	case reflect.Int:
		return strconv.AppendInt(dst, int64(c.bits), 10)
	case reflect.Uint:
		return strconv.AppendUint(dst, c.bits, 10)
	case reflect.Float32:
		return strconv.AppendFloat(dst, math.Float64frombits(c.bits), 'g', -1, 32)
	case reflect.Float64:
		return strconv.AppendFloat(dst, math.Float64frombits(c.bits), 'g', -1, 64)
	}
	return append(dst, c.text...)
}
