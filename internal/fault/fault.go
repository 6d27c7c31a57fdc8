// Package fault holds the kinds of error that cross package lines. The engine
// exports them for errors.Is, and the server picks a reply's prefix by them.
package fault

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The kinds of error. Package engine documents those that its calls return.
var (
	ErrInvalid   = errors.New("invalid argument")
	ErrWrongType = errors.New("the key holds another type of value")
	ErrNoBoard   = errors.New("no such board")
	ErrNoPeriod  = errors.New("no such period")
	ErrRange     = errors.New("value out of range")
	ErrConflict  = errors.New("conflict with stored data")
	ErrReadOnly  = errors.New("the database is read-only")
	ErrClosed    = errors.New("the database is closed")
	ErrFull      = errors.New("the result would not fit in the memory limit")
	ErrDamaged   = errors.New("stored data is damaged")

	ErrUnexpected = errors.New("a row is not as expected")
	ErrNotOpen    = errors.New("no period takes the write")
)

type fault struct {
	kind    error
	message string
}

func (f *fault) Error() string { return f.message }
func (f *fault) Unwrap() error { return f.kind }

// New returns an error of the given kind that reads as message alone.
func New(kind error, message string) error { return &fault{kind, message} }

// Invalid returns an error of the kind ErrInvalid.
func Invalid(message string) error { return New(ErrInvalid, message) }

// Quote renders a user's text for a message: in single quotes, with control
// characters escaped, and cut short if it is long.
func Quote[T ~string | ~[]byte](text T) string {
	const most = 128
	n, more := len(text), ""
	if n > most {
		n, more = most, "..."
		for n > most-utf8.UTFMax && !utf8.RuneStart(text[n]) {
			n--
		}
	}
	quoted := strconv.Quote(string(text[:n]))
	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + more + "'"
}
