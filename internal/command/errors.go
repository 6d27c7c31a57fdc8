package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// An Error is sent as it is: it starts with its own code.
type Error string

func (e Error) Error() string { return string(e) }

// Clients match these texts, so they are Redis's to the letter.
const (
	ErrSyntax     = Error("ERR syntax error")
	errNotInteger = Error("ERR value is not an integer or out of range")
	errWrongType  = Error("WRONGTYPE Operation against a key holding the wrong kind of value")
)

// ArityError refuses a call of the named command with too few or too many arguments.
func ArityError(name string) error {
	return Error("ERR wrong number of arguments for '" + name + "' command")
}

// SubcommandError refuses the arguments of a subcommand.
func SubcommandError(args [][]byte) error {
	return Error(fmt.Sprintf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.",
		args[1], bytes.ToUpper(args[0])))
}

// quotedBytes is how much of a client's text Redis quotes in an error.
const quotedBytes = 128

func errUnknownCommand(args [][]byte) error {
	message := fmt.Sprintf("ERR unknown command '%s'", Excerpt(args[0]))
	if len(args) == 1 {
		return Error(message)
	}
	var quoted strings.Builder
	for i := 1; i < len(args) && quoted.Len() < quotedBytes; i++ {
		fmt.Fprintf(&quoted, "'%s' ", excerpt(args[i], quotedBytes-quoted.Len()))
	}
	return Error(message + ", with args beginning with: " + quoted.String())
}

// Excerpt returns what Redis quotes of a client's text in an error.
func Excerpt(text []byte) []byte { return excerpt(text, quotedBytes) }

// excerpt returns what Redis quotes of text: up to n bytes, or to a zero byte.
func excerpt(text []byte, n int) []byte {
	text, _, _ = bytes.Cut(text[:min(len(text), n)], []byte{0})
	return text
}

// ErrorText returns the reply to a command that failed with err.
func ErrorText(err error) string {
	if reply, ok := errors.AsType[Error](err); ok {
		return string(reply)
	}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return "NOPERM " + string(refusal)
	}
	switch {
	case err == fault.ErrWrongType: //nolint:errorlint // One that wraps it has a message of its own.
		return string(errWrongType)
	case errors.Is(err, fault.ErrWrongType):
		return "WRONGTYPE " + err.Error()
	case errors.Is(err, fault.ErrFull):
		return "OOM command not allowed when used memory > 'maxmemory': " + err.Error()
	case errors.Is(err, fault.ErrUnexpected):
		return "CONFLICT " + err.Error()
	case errors.Is(err, fault.ErrNotOpen):
		return "CLOSED " + err.Error()
	case errors.Is(err, fault.ErrReadOnly):
		return "READONLY " + err.Error()
	case errors.Is(err, core.ErrLoading):
		return "LOADING " + err.Error()
	case errors.Is(err, core.ErrUnavailable):
		return "TRYAGAIN " + err.Error()
	case errors.Is(err, core.ErrUncertain):
		return "UNCERTAIN " + err.Error()
	}
	return "ERR " + err.Error()
}

// A lateError is a fault in the arguments that Redis finds only after it has
// looked at the keys.
type lateError struct {
	error
	checkKeys func(*state.Space) error
}

// firstError returns err, unless that is late and the keys have an error too.
func firstError(err error, space *state.Space) error {
	if late, ok := errors.AsType[lateError](err); ok {
		return cmp.Or(late.checkKeys(space), late.error)
	}
	return err
}
