package boarddef

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Field is a column of a board.
type Field struct {
	Name string
	Type number.Type
	// Duration says that an exact Type holds seconds. It changes only how values
	// may be written, and how they are shown to people.
	Duration bool
	// Infinite says that the field takes every score of Redis, inf and -inf too. It is
	// not stored: it holds for the first term of a ZSET board, if that is a FLOAT.
	Infinite bool

	Let     *Expression // or nil
	Profile bool
	Group   bool
	Size    int64  // of a Group that the board fills: the rows of a league; else 0
	Per     string // with Size: the field in which a league's rows agree, if any

	Combine Combine // CombineDefault also where COMBINE names the default; see Combines
}

// Computed reports whether LET works the field out.
func (f *Field) Computed() bool { return f.Let != nil }

// Filled reports whether the field is the number of a league.
func (f *Field) Filled() bool { return f.Size > 0 }

// Writable reports whether a write may name the field.
func (f *Field) Writable() bool { return !f.Computed() && !f.Filled() }

// source says where the values of a field that is not Writable come from.
func (f *Field) source() string {
	if f.Computed() {
		return "computed"
	}
	return "filled by SIZE"
}

// ErrNotWritable returns the error for a write to a field that is not Writable.
func (f *Field) ErrNotWritable() error { return f.errIs(f.source(), "cannot be written") }

func (f *Field) errIs(what, consequence string) error {
	return fault.Invalid("field '" + f.Name + "' is " + what + " and " + consequence)
}

// TypeName returns the field's type as a definition spells it.
func (f *Field) TypeName() string {
	if f.Duration {
		return "DURATION " + strconv.Itoa(int(f.Type))
	}
	return f.Type.String()
}

// Format returns a word of a numeric field as replies print it.
func (f *Field) Format(word int64) string {
	return string(number.Value{Word: word, Type: f.Type}.Append(nil))
}

func validFieldName(name []byte) bool {
	if len(name) == 0 || len(name) > MaxFieldName {
		return false
	}
	for i, r := range string(name) {
		if follows := unicode.IsDigit(r) || unicode.IsMark(r); r != '_' && !unicode.IsLetter(r) && (i == 0 || !follows) {
			return false
		}
	}
	return true
}

// Parse returns the word for a value of f, or an error that names the field,
// the value and, if there is one, a type that could hold it.
func (f *Field) Parse(value []byte) (int64, error) {
	if f.Type == number.Text {
		return 0, f.checkText(value)
	}
	word, fit := f.parseNumber(value)
	if fit != number.Fits {
		return 0, f.errMisfit(value, fit)
	}
	return word, nil
}

func (f *Field) checkText(value []byte) error {
	what, most := "TEXT", MaxText
	if f.Group {
		what, most = "a GROUP", MaxGroupText
	}
	if len(value) > most {
		return f.errIs(what, fmt.Sprintf("holds at most %d bytes, not %d", most, len(value)))
	}
	return nil
}

func (f *Field) parseNumber(value []byte) (int64, number.Fit) {
	if f.Duration {
		return f.Type.ParseDuration(value)
	}
	if f.Infinite {
		if score, ok := number.ParseFloat(value); ok {
			return number.FloatValue(score + 0).Word, number.Fits // adding zero turns −0 into 0
		}
	}
	return f.Type.Parse(value)
}

func (f *Field) errMisfit(value []byte, fit number.Fit) error {
	cannot, quoted := fmt.Sprintf("field '%s' is %s and cannot hold ", f.Name, f.TypeName()), fault.Quote(value)
	bare, hasColon := strings.Trim(quoted, "'"), bytes.IndexByte(value, ':') >= 0
	switch {
	case fit == number.TooLarge:
		return fault.New(fault.ErrRange, cannot+bare+", which is out of range")
	case fit == number.TooPrecise:
		if better := typeFor(value, f.Duration); better != "" {
			return fault.New(fault.ErrRange, cannot+bare+": declare FIELD "+f.Name+" "+better)
		}
		return fault.New(fault.ErrRange, cannot+bare+", which has too many digits after the point")
	case f.Duration:
		return fault.Invalid(cannot + quoted + ": write seconds, m:ss or h:mm:ss, where ss and mm are two digits below 60")
	}
	if better := typeFor(value, true); hasColon && better != "" {
		return fault.Invalid(cannot + quoted + ": declare FIELD " + f.Name + " " + better)
	}
	return fault.Invalid(cannot + quoted + ", which is not a finite number")
}

// typeFor returns the name of the narrowest type that holds a number, or "" if
// it is to be a duration and none does.
func typeFor(value []byte, duration bool) string {
	for f := (Field{Duration: duration}); f.Type.Exact(); f.Type++ {
		if _, fit := f.parseNumber(value); fit == number.Fits {
			return f.TypeName()
		}
	}
	if duration {
		return ""
	}
	return number.Float.String()
}
