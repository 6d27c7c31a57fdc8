package server

import "math"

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
	digits, limit := arg, uint64(math.MaxInt64)
	negative := len(arg) > 0 && arg[0] == '-'
	if negative {
		digits, limit = arg[1:], limit+1
	}
	if len(digits) == 0 || len(digits) > 19 || digits[0] == '0' && len(arg) > 1 {
		return 0, errNotInteger
	}
	var n uint64
	for _, b := range digits {
		if b-'0' > 9 {
			return 0, errNotInteger
		}
		n = n*10 + uint64(b-'0')
	}
	if n > limit {
		return 0, errNotInteger
	}
	if negative {
		n = -n
	}
	return int64(n), nil
}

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
