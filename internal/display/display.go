// Package display makes the bytes that users store safe to show to a person.
package display

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text spells out, as Go does, whatever in s could act on a terminal or on the
// text around it: control characters, line breaks, changes of writing direction
// and bytes that are not UTF-8.
func Text(s string) string {
	var shown strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			shown.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			shown.WriteString(s[:size])
		}
		s = s[size:]
	}
	return shown.String()
}
