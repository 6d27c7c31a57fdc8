package sheet

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A CSV cell has two escapes. Both start with an apostrophe, which to a
// spreadsheet means "this is text":
//
//	'=1+1      text that a spreadsheet would run as a formula
//	'"a\xff"   a Go string literal, for what CSV cannot carry: the empty text,
//	           control characters, and bytes that are not UTF-8
//
// Any other apostrophe is an ordinary character.

func escape(text string) string {
	if _, looksEscaped := literal(text); looksEscaped || text == "" ||
		!utf8.ValidString(text) || strings.ContainsFunc(text, unsafeControl) {
		return "'" + strconv.Quote(text)
	}
	if isFormula(text) {
		return "'" + text
	}
	return text
}

func unescape(cell string) string {
	if !strings.HasPrefix(cell, "'") {
		return cell
	}
	if text, ok := literal(cell); ok {
		return text
	}
	if isFormula(cell) {
		return cell[1:]
	}
	return cell
}

// withoutFormula returns 007 for ="007", the formula by which a file keeps a
// spreadsheet from taking a text for a number.
func withoutFormula(cell string) string {
	if !strings.HasPrefix(cell, `="`) {
		return cell
	}
	text := strings.ReplaceAll(strings.TrimSuffix(cell[2:], `"`), `""`, `"`)
	if string(appendQuoted(nil, text)) != cell[1:] {
		return cell
	}
	return text
}

// isFormula looks past spaces, which some spreadsheets trim, and past
// apostrophes, so that text which looks escaped is escaped once more.
func isFormula(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r == '\'' || unicode.IsSpace(r) })
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0
}

func literal(cell string) (text string, ok bool) {
	if !strings.HasPrefix(cell, `'"`) {
		return "", false
	}
	text, err := strconv.Unquote(cell[1:])
	return text, err == nil
}

func unsafeControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

func appendQuoted(dst []byte, text string) []byte {
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
