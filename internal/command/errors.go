package server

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

// A replyError is sent as it is: it starts with its own code.
type replyError string

func (e replyError) Error() string { return string(e) }

// Clients match these texts, so they are Redis's to the letter.
const (
	errSyntax     = replyError("ERR syntax error")
	errNotInteger = replyError("ERR value is not an integer or out of range")
	errWrongType  = replyError("WRONGTYPE Operation against a key holding the wrong kind of value")
	errNoAuth     = replyError("NOAUTH Authentication required.")
	errNoMulti    = replyError("ERR Command not allowed inside a transaction")
	errFull       = replyError("OOM command not allowed when used memory > 'maxmemory'.")
)

func errArity(name string) error {
	return replyError("ERR wrong number of arguments for '" + name + "' command")
}

// errSubcommandSyntax refuses the arguments of a subcommand.
func errSubcommandSyntax(args [][]byte) error {
	return replyError(fmt.Sprintf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.",
		args[1], bytes.ToUpper(args[0])))
}

// quotedBytes is how much of a client's text Redis quotes in an error.
const quotedBytes = 128

func errUnknownCommand(args [][]byte) error {
	message := fmt.Sprintf("ERR unknown command '%s'", excerpt(args[0], quotedBytes))
	if len(args) == 1 {
		return replyError(message)
	}
	var quoted strings.Builder
	for i := 1; i < len(args) && quoted.Len() < quotedBytes; i++ {
		fmt.Fprintf(&quoted, "'%s' ", excerpt(args[i], quotedBytes-quoted.Len()))
	}
	return replyError(message + ", with args beginning with: " + quoted.String())
}

// excerpt returns what Redis quotes of text: up to n bytes, or to a zero byte.
func excerpt(text []byte, n int) []byte {
	text, _, _ = bytes.Cut(text[:min(len(text), n)], []byte{0})
	return text
}

// errorText returns the reply to a command that failed with err.
func errorText(err error) string {
	if reply, ok := errors.AsType[replyError](err); ok {
		return string(reply)
	}
	switch {
	case err == fault.ErrWrongType: //nolint:errorlint // One that wraps it has a message of its own.
		return string(errWrongType)
	case errors.Is(err, fault.ErrWrongType):
		return "WRONGTYPE " + err.Error()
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

// fail writes err as a reply.
func (c *conn) fail(err error) {
	c.server.counters.errors.Add(1)
	c.out.Error(errorText(err))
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
