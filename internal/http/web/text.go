package web

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tiebreakdb/tiebreak/internal/display"
)

const (
	// maxShown is how many bytes of a user's text a page has room for.
	maxShown = 200
	// maxText is how many it reads, so that it can tell that there are more.
	maxText = maxShown + 1
)

// shown returns as much of a user's text as a page has room for.
func shown(text string) string {
	if len(text) <= maxShown {
		return display.Text(text)
	}
	end := maxShown
	for end > maxShown-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return display.Text(text[:end]) + "…"
}

// shownName is shown for a text that a reader must be able to see and to click.
// One that would be blank is spelled out in quotes.
func shownName(name string) string {
	text := shown(name)
	if strings.ContainsFunc(text, leavesAMark) {
		return text
	}
	return strconv.QuoteToASCII(text)
}

func leavesAMark(r rune) bool {
	const blankBraille = '\u2800'
	return r != blankBraille && unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S, unicode.Co) &&
		!unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

// counted returns, for example, "1 team" or "12,400 members".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + noun
}
