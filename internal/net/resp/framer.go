// Package resp reads commands and writes replies in the Redis protocol,
// versions 2 and 3. It does no I/O.
//
// It stands on redcon, which trusts the lengths that it is given and scans a
// partial command anew at every call. So a Framer checks the bytes first, and
// redcon sees only whole commands that are within the limits.
package resp

import (
	"fmt"

	"github.com/tidwall/redcon"
)

// Limits bound one command.
type Limits struct {
	Argument  int // bytes in one argument; at least 99
	Arguments int // how many there are, the command's name included
	Command   int // bytes in all, as sent
	who       string
}

var (
	// Trusted are the limits on a client that may run commands.
	Trusted = Limits{Argument: 64 << 20, Arguments: 4 << 20, Command: 512 << 20, who: "invalid"}
	// Unauthenticated are the limits on a client that has yet to give the password.
	Unauthenticated = Limits{Argument: 16 << 10, Arguments: 10, Command: 1 << 20, who: "unauthenticated"}
)

// A ProtocolError reports bytes that are no command, or one past the limits.
// Nothing that follows them can be read.
type ProtocolError string

func (e ProtocolError) Error() string { return "Protocol error: " + string(e) }

func (l *Limits) tooManyArguments() error {
	return ProtocolError(fmt.Sprintf("%s multibulk length (the limit is %d arguments)", l.who, l.Arguments))
}

func (l *Limits) argumentTooLong() error {
	return ProtocolError(fmt.Sprintf("%s bulk length (the limit is %d bytes)", l.who, l.Argument))
}

// A Framer finds the commands in a stream of bytes. It remembers how far it has
// checked a partial command, so that one that trickles in costs linear time.
type Framer struct {
	Limits *Limits

	checked int // bytes of the partial command that need no second look
	missing int // its arguments that start at or after checked
}

// Next appends the arguments of the command at the start of input to args, and
// returns the command's size. The arguments are slices of input, which Next
// may rewrite. A blank line or an empty array has a size and no arguments.
//
// A size of 0 means that the command is not whole yet: the next call must be
// given the same bytes, though they may have moved, and more.
func (f *Framer) Next(input []byte, args [][]byte) (_ [][]byte, size int, err error) {
	switch {
	case len(input) == 0:
		return args, 0, nil
	case input[0] != '*':
		return f.inline(input, args)
	case f.checked > 0:
		return f.resume(input, args)
	}
	count, at := length(input, 1)
	switch {
	case at == partial:
		return args, 0, nil
	case at == malformed:
		return args, 0, ProtocolError("invalid multibulk length")
	case count > f.Limits.Arguments:
		return args, 0, f.Limits.tooManyArguments()
	}
	// Cutting the arguments while checking them saves a second pass: see
	// BenchmarkFraming.
	before := len(args)
	permitted := input[:min(len(input), f.Limits.Command)]
	for ; count > 0; count-- {
		start, n := shortHeader(permitted[at:])
		start += at
		end := start + n
		if n < 0 || end+2 > len(permitted) || string(permitted[end:end+2]) != "\r\n" {
			start, end, err = f.argument(input, at)
			if end == 0 {
				f.checked, f.missing = at, count
				return args[:before], 0, err
			}
		}
		args = append(args, input[start:end:end])
		at = end + len("\r\n")
	}
	return args, at, nil
}

// shortHeader reads the header of a bulk string of under 100 bytes, which is
// within every limit. For anything else, n is negative.
func shortHeader(b []byte) (size, n int) {
	if len(b) > 4 && b[0] == '$' {
		first, second := b[1]-'0', b[2]-'0'
		if first <= 9 && string(b[2:4]) == "\r\n" {
			return 4, int(first)
		}
		if first-1 <= 8 && second <= 9 && string(b[3:5]) == "\r\n" {
			return 5, int(first*10 + second)
		}
	}
	return 0, -1
}

// resume goes on checking a command that arrives in pieces, and has redcon cut
// it up once it is whole.
func (f *Framer) resume(input []byte, args [][]byte) ([][]byte, int, error) {
	for ; f.missing > 0; f.missing-- {
		_, end, err := f.argument(input, f.checked)
		if end == 0 {
			return args, 0, err
		}
		f.checked = end + len("\r\n")
	}
	size := f.checked
	f.checked = 0
	_, cut, _, _, err := redcon.ReadNextCommand(input[:size], args[len(args):])
	if err != nil {
		return args, 0, ProtocolError(err.Error())
	}
	return append(args, cut...), size, nil
}

// argument checks the bulk string at input[at:] and returns the bounds of its
// content. end is 0 if it is wrong or not whole.
func (f *Framer) argument(input []byte, at int) (start, end int, err error) {
	if at == len(input) {
		return 0, 0, nil
	}
	if input[at] != '$' {
		return 0, 0, ProtocolError(fmt.Sprintf("expected '$', got '%c'", input[at]))
	}
	n, start := length(input, at+1)
	end = start + n
	switch {
	case start == partial:
		return 0, 0, nil
	case start == malformed || n < 0:
		return 0, 0, ProtocolError("invalid bulk length")
	case n > f.Limits.Argument:
		return 0, 0, f.Limits.argumentTooLong()
	case end+2 > f.Limits.Command:
		return 0, 0, ProtocolError(fmt.Sprintf("too big command (the limit is %d bytes)", f.Limits.Command))
	case end+2 > len(input):
		return 0, 0, nil
	case input[end] != '\r' || input[end+1] != '\n':
		return 0, 0, ProtocolError("invalid bulk length (the argument does not end there)")
	}
	return start, end, nil
}

// What length returns in place of an offset.
const (
	partial   = -1
	malformed = -2
)

// length reads the number and CRLF at input[at:], and returns the offset after
// them. A number too large for any limit reads as 2^30.
func length(input []byte, at int) (n, next int) {
	const mostDigits, huge = 19, 1 << 30
	sign := 1
	if at < len(input) && input[at] == '-' {
		sign, at = -1, at+1
	}
	var value uint64
	end := at
	for ; end < len(input) && input[end]-'0' <= 9 && end-at < mostDigits; end++ {
		value = value*10 + uint64(input[end]-'0')
	}
	switch {
	case end+2 > len(input):
		if end == len(input) || input[end] == '\r' {
			return 0, partial
		}
		return 0, malformed
	case end == at || input[end] != '\r' || input[end+1] != '\n':
		return 0, malformed
	case input[at] == '0' && (end > at+1 || sign < 0):
		return 0, malformed
	}
	return sign * int(min(value, huge)), end + 2
}
