package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// dashes always unset a field. A word processor turns the first into the others.
var dashes = []string{"-", "–", "—"}

// oddNegative matches (18) and 18-. In a ledger they are negative, but in a
// regatta's results the first is a score that does not count.
var oddNegative = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-)$`)

// readNumber fills in v from a cell that is not blank.
func (r *records) readNumber(v *value, cell sheet.Cell, line int) (err error) {
	field := v.field
	v.shown = inASCII(strings.TrimSpace(cell.Text))
	v.unset = slices.Contains(dashes, v.shown) ||
		slices.ContainsFunc(r.im.Unset, func(word string) bool { return strings.EqualFold(inASCII(strings.TrimSpace(word)), v.shown) })
	if v.unset {
		return nil
	}
	var sign string
	v.shown, sign = cutUnit(v.shown)
	v.text = v.shown
	switch {
	case len(v.text) > boarddef.MaxText:
		return fmt.Errorf("%s is too long for a number", fault.Quote(cell.Text))
	case strings.Contains(v.text, ":"):
		v.text = strings.Replace(v.text, ",", ".", 1) // a duration has no thousands
	case cell.Kind == sheet.Text:
		v.text, err = r.notation.plain(v.text, field.Type)
		if err != nil {
			return err
		}
	}
	v.number.Type = field.Type
	v.number.Word, err = field.Parse([]byte(v.text))
	if err != nil {
		return whyUnfit(field, v.text, cell.Text, err)
	}
	return r.units[v.index].see(sign, line)
}

// whyUnfit words the field's refusal of text, which was typed as shown.
func whyUnfit(field *boarddef.Field, text, shown string, refusal error) error {
	_, fit := field.Type.Parse([]byte(text))
	switch {
	case strings.Contains(text, ":"):
		return refusal // which says how to write a duration, or how to declare one
	case fit == number.TooPrecise:
		return fmt.Errorf("the field is %s and cannot hold %s without rounding", field.TypeName(), fault.Quote(shown))
	case fit == number.TooLarge:
		return fmt.Errorf("%s is out of the range of %s", fault.Quote(shown), field.TypeName())
	case oddNegative.MatchString(text):
		return fmt.Errorf("%s is not a number: if it is negative, write its minus sign first", fault.Quote(shown))
	}
	return notANumber(shown)
}

// notANumber is the text of a cell that --unset could name.
type notANumber string

func (n notANumber) Error() string { return fault.Quote(string(n)) + " is not a number" }
