package importer

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A unit is the percent or currency sign that the numbers of a column carry. They
// must all carry the same, or none: 45% beside 0.5, or $5 beside 5 €, cannot be compared.
type unit struct {
	sign string // empty for none
	line int    // of the column's first number, or 0 before that
}

const unitSign = `(%|[A-Z]{0,2}\p{Sc})` // such as US$

var (
	signBefore = regexp.MustCompile(`^([+-]?)` + unitSign + `\p{Zs}*(.+)$`)
	// inBrackets is how a spreadsheet shows a negative amount.
	inBrackets = regexp.MustCompile(`^\(([A-Z]{0,2}\p{Sc})\p{Zs}*(\d.*)\)$`)
	signAfter  = regexp.MustCompile(`^(.+?)\p{Zs}*` + unitSign + `$`)
)

// cutUnit takes the sign off a number such as -$5, ($5) or 12 €.
func cutUnit(text string) (bare, sign string) {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || isDigits(digits[:1]) && isDigits(digits[len(digits)-1:]) {
		return text, "" // most numbers, which must not pay for a regexp
	}
	if parts := signBefore.FindStringSubmatch(text); parts != nil {
		return parts[1] + parts[3], parts[2]
	}
	if parts := inBrackets.FindStringSubmatch(text); parts != nil {
		return "-" + parts[2], parts[1]
	}
	if parts := signAfter.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return text, ""
}

// see notes the sign of one number, and fails if the column's first had another.
func (u *unit) see(sign string, line int) error {
	if u.line == 0 {
		*u = unit{sign, line}
	}
	if sign == u.sign {
		return nil
	}
	return fmt.Errorf("this number has %s and that of line %d has %s: a column's numbers must all have the same",
		describeSign(sign), u.line, describeSign(u.sign))
}

func describeSign(sign string) string {
	if sign == "" {
		return "no sign"
	}
	return "the sign " + fault.Quote(sign)
}
