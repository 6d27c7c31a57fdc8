package engine

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Row is a member's row, or a team's, as a [View] shows it.
type Row struct {
	Rank   int // from 1; 0 if the row is hidden or does not qualify
	Member string
	Values []Value // in the order of the board's fields

	Team     string // given [View.WithTeam]; empty for none
	Previous int    // given [View.WithPrevious]; 0 for none

	fields []boarddef.Field
}

func newRow(r *board.Row) Row {
	row := Row{Rank: r.Rank, Member: string(r.Member), Team: string(r.Team), Previous: r.Previous, fields: r.Fields()}
	row.Values = make([]Value, len(row.fields))
	for i := range row.Values {
		v := &row.Values[i]
		v.number, v.set = r.Value(i)
		if v.number.Type == number.Text {
			v.number.Word, v.text = 0, string(r.Text(i))
		}
	}
	return row
}

// Get returns the value of the named field, which is unset if the row has no
// such field.
func (r Row) Get(field string) Value {
	for i, f := range r.fields {
		if f.Name == field {
			return r.Values[i]
		}
	}
	return Value{}
}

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
// string, and an unset value as null.
func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case !v.set:
		return []byte("null"), nil
	case v.numeric():
		return v.number.Append(nil), nil
	}
	return json.Marshal(v.text)
}
