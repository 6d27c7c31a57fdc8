package boarddef

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Field is a column of a board.
type Field struct {
	Name string
	Type number.Type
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
		if len(value) > MaxText {
			return 0, fault.Invalid(fmt.Sprintf("field '%s' is TEXT and holds at most %d bytes, not %d", f.Name, MaxText, len(value)))
		}
		return 0, nil
	}
	word, fit := f.Type.Parse(value)
	if fit != number.Fits {
		return 0, f.errMisfit(value, fit)
	}
	return word, nil
}

func (f *Field) errMisfit(value []byte, fit number.Fit) error {
	cannot, quoted := fmt.Sprintf("field '%s' is %s and cannot hold ", f.Name, f.Type), fault.Quote(value)
	switch fit {
	case number.NotANumber:
		return fault.Invalid(cannot + quoted + ", which is not a finite number")
	case number.TooLarge:
		return fault.New(fault.ErrRange, cannot+strings.Trim(quoted, "'")+", which is out of range")
	}
	wider := f.Type + 1
	for ; wider != number.Float; wider++ {
		if _, fit := wider.Parse(value); fit == number.Fits {
			break
		}
	}
	return fault.New(fault.ErrRange, fmt.Sprintf("%s%s: declare FIELD %s %s", cannot, strings.Trim(quoted, "'"), f.Name, wider))
}
