package command

import (
	"math"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// Is reports whether arg is keyword, which is given in lower case, in any
// letter case.
func Is(arg []byte, keyword string) bool {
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

// KeywordAmong returns the keyword that arg is, or "".
func KeywordAmong(arg []byte, keywords ...string) string {
	for _, keyword := range keywords {
		if Is(arg, keyword) {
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

// ParseInt reads an integer as Redis does: only as it would print it, so with no
// plus sign, leading zero or "-0".
func ParseInt(arg []byte) (int64, error) {
	n, ok := number.ParseInt(arg)
	if !ok {
		return 0, errNotInteger
	}
	return n, nil
}

// commandName returns the name of the command called, as errors spell it.
func commandName(args [][]byte) string { return strings.ToLower(string(args[0])) }

// ParseSpace reads the index of a database.
func ParseSpace(arg []byte) (int, error) {
	index, err := ParseInt(arg)
	switch {
	case err != nil:
		return 0, err
	case index < math.MinInt32 || index > math.MaxInt32:
		return 0, Error("ERR value is out of range, value must between -2147483648 and 2147483647")
	case index < 0 || index >= state.Spaces:
		return 0, Error("ERR DB index is out of range")
	}
	return int(index), nil
}
