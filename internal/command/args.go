package server

import (
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// is reports whether arg is keyword, which is given in lower case, in any
// letter case.
func is(arg []byte, keyword string) bool {
	if len(arg) != len(keyword) {
		return false
	}
	for i, b := range arg {
		if lower(b) != keyword[i] {
			return false
		}
	}
	return true
}

// keywordAmong returns the keyword that arg is, or "".
func keywordAmong(arg []byte, keywords ...string) string {
	for _, keyword := range keywords {
		if is(arg, keyword) {
			return keyword
		}
	}
	return ""
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + ('a' - 'A')
	}
	return b
}

// parseInt reads an integer as Redis does: only as it would print it, so with no
// plus sign, leading zero or "-0".
func parseInt(arg []byte) (int64, error) {
	n, ok := number.ParseInt(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}

// commandName returns the name of the command called, as errors spell it.
func commandName(args [][]byte) string { return strings.ToLower(string(args[0])) }

// An arena holds copies of arguments that must outlast the input.
type arena struct {
	text []byte
	args [][]byte
}

func (a *arena) clone(args [][]byte) [][]byte {
	a.args = reserve(a.args, len(args))
	for _, arg := range args {
		a.text = append(reserve(a.text, len(arg)), arg...)
		a.args = append(a.args, a.text[len(a.text)-len(arg):len(a.text):len(a.text)])
	}
	return a.args[len(a.args)-len(args):]
}

// reserve returns s if it has room for n more, or else a new, empty slice that has.
func reserve[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return make([]T, 0, max(n, min(2*cap(s), 4<<10), 64))
}
