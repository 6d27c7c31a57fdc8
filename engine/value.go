package engine

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A Value is what a row holds in one field. The zero Value is unset.
type Value struct {
	number number.Value
	text   string
	set    bool
}

// ValueOf returns a Go value as a Value. A [time.Duration] becomes seconds, and a
// string may stand for a number, as in any [Operand].
func ValueOf[T Operand](value T) Value {
	c := update(board.Set, "", value)
	text := c.appendOperand(nil)
	switch {
	case c.duration:
		return Value{number: seconds(time.Duration(c.bits)), set: true}
	case c.operand == reflect.Float32 || c.operand == reflect.Float64:
		f, _ := strconv.ParseFloat(string(text), 64) // strconv has just printed it
		return Value{number: number.FloatValue(f), set: true}
	case c.operand == reflect.Int || c.operand == reflect.Uint && c.bits <= math.MaxInt64:
		return Value{number: number.Value{Word: int64(c.bits)}, set: true}
	}
	return Value{number: number.Value{Type: number.Text}, text: string(text), set: true}
}

func seconds(d time.Duration) number.Value { return number.Value{Word: int64(d), Type: 9} }

// bytes returns v as a client would have sent it, or nil if it is unset.
func (v Value) bytes() []byte {
	if !v.set {
		return nil
	}
	return borrow(v.String())
}

// IsSet reports whether the field has been written.
func (v Value) IsSet() bool { return v.set }

func (v Value) numeric() bool { return v.set && v.number.Type != number.Text }

// Int returns the value of an [Int], or the whole part of another number that
// is within its range. It is 0 for a text or an unset value.
func (v Value) Int() int64 {
	if !v.numeric() {
		return 0
	}
	if v.number.Type == number.Float {
		return int64(v.number.Float())
	}
	whole := v.number.Word
	for range v.number.Type {
		whole /= 10
	}
	return whole
}

// Float returns the float nearest to a number. It is 0 for a text or an unset
// value.
func (v Value) Float() float64 {
	if !v.numeric() {
		return 0
	}
	return v.number.Float()
}

// Duration returns a number of seconds as a [time.Duration]. It is 0 for a text, an
// unset value, or more than the 292 years that one holds.
func (v Value) Duration() time.Duration {
	if !v.numeric() {
		return 0
	}
	nanoseconds, _ := seconds(0).Type.Parse(v.bytes()) // it cuts off further digits
	return time.Duration(nanoseconds)
}

// String returns a text, or a number exactly, as the server prints it: a
// [Decimal] with all its digits. It is empty for an unset value.
func (v Value) String() string {
	if !v.numeric() {
		return v.text
	}
	return string(v.number.Append(nil))
}

// MarshalJSON writes a number with the digits of [Value.String], a text as a
// string, and an unset value as null. An infinity, which JSON lacks, is "inf" or "-inf".
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (v Value) appendJSON(dst []byte) []byte {
	switch {
	case !v.set:
		return append(dst, "null"...)
	case v.numeric() && !math.IsInf(v.Float(), 0):
		return v.number.Append(dst)
	}
	return appendString(dst, v.String())
}

// UnmarshalJSON reads what MarshalJSON writes. A number keeps its digits if an [Int] or
// a [Decimal] can hold them, and is otherwise a [Float].
func (v *Value) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		*v = Value{}
		return nil
	}
	var text string
	if json.Unmarshal(data, &text) == nil {
		*v = ValueOf(text)
		return nil
	}
	_, fraction, _ := bytes.Cut(data, []byte("."))
	for _, t := range []number.Type{number.Type(min(len(fraction), number.MaxDigits)), number.Float} {
		if word, fit := t.Parse(data); fit == number.Fits {
			*v = Value{number: number.Value{Word: word, Type: t}, set: true}
			return nil
		}
	}
	return fault.Invalid("a value is a number within the range of a float, a string or null, not " + fault.Quote(data))
}
