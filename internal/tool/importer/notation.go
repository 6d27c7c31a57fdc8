package importer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A notation turns numbers as a spreadsheet writes them into numbers as the
// server reads them.
type notation struct {
	mark   byte // the decimal mark
	chosen bool // by the user; otherwise it follows from the separator

	// Semicolons suggest decimal commas, but some such files have points.
	// Once one is seen, 1,234 is in doubt too.
	sawPoint bool
}

func newNotation(chosen Mark, separator rune) notation {
	if chosen == Comma || chosen == "" && separator == ';' {
		return notation{mark: ',', chosen: chosen != ""}
	}
	return notation{mark: '.', chosen: chosen != ""}
}

// plain returns text with a decimal point and without groups of thousands.
func (n *notation) plain(text string, t number.Type) (string, error) {
	if !n.chosen && hasTwoReadings(text) && (text[len(text)-4] != n.mark || t == number.Int) {
		return "", errTwoReadings(text)
	}
	if plain, ok := read(text, n.mark); ok {
		return plain, nil
	}
	other := '.' + ',' - n.mark
	plain, ok := read(text, other)
	switch {
	case !ok:
		return text, nil // which is no number, as the caller will say
	case other == '.' && !n.chosen && plain == text:
		n.sawPoint = true
		return text, nil
	}
	return "", fmt.Errorf("%s is a number only with --decimal %s", fault.Quote(text), markNames[other])
}

// inASCII replaces the typographer's minus, and the wide digits and marks that
// Chinese and Japanese keyboards type.
func inASCII(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text // width would allocate
	}
	return width.Fold.String(strings.Replace(text, "−", "-", 1))
}

var markNames = map[byte]Mark{'.': Point, ',': Comma}

// grouped matches, for each decimal mark, a number with groups of thousands.
var grouped = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([,'’\p{Zs}]\d{3})+(\.\d+)?$`),
	',': regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([.'’\p{Zs}]\d{3})+(,\d+)?$`),
}

// read returns the plain form of text, if it is a number with that decimal mark.
func read(text string, mark byte) (plain string, ok bool) {
	if strings.IndexByte(text, '.'+','-mark) < 0 {
		plain = strings.Replace(text, ",", ".", 1)
		if _, fit := number.Int.Parse([]byte(plain)); fit != number.NotANumber {
			return plain, true
		}
	}
	if !grouped[mark].MatchString(text) {
		return "", false
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case r == '-' || '0' <= r && r <= '9':
			return r
		}
		return -1
	}, text), true
}

// hasTwoReadings reports whether the one mark in text could as well set off
// thousands as decimals: 1.234 and -12,000, but not 0.234 or 1234,567.
func hasTwoReadings(text string) bool {
	text = strings.TrimLeft(text, "+-")
	mark := len(text) - 4
	return 1 <= mark && mark <= 3 && (text[mark] == '.' || text[mark] == ',') && text[0] != '0' &&
		isDigits(text[:mark]) && isDigits(text[mark+1:])
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func errTwoReadings(text string) error {
	whole, rest := text[:len(text)-4], text[len(text)-3:]
	return fmt.Errorf("%s could be %s%s or %[2]s.%[3]s: name the file's decimal mark with --decimal point or --decimal comma",
		fault.Quote(text), whole, rest)
}
