package server

import (
	"math"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errNegativeCount   = replyError("ERR value is out of range, must be positive")
	errNoKeysToPop     = replyError("ERR numkeys should be greater than 0")
	errNothingToPop    = replyError("ERR count should be greater than 0")
	errTimeoutNotFloat = replyError("ERR timeout is not a float or out of range")
	errTimeoutNegative = replyError("ERR timeout is negative")
	errTimeoutTooLong  = replyError("ERR timeout is out of range")
)

// The ends from which to pop, as values of op.ZPop.Highest.
const lowest, highest = false, true

// parseAtLeast reads an integer, and gives refusal for one below least or for
// anything else.
func parseAtLeast(arg []byte, least int64, refusal error) (int64, error) {
	if n, ok := number.ParseInt(arg); ok && n >= least {
		return n, nil
	}
	return 0, refusal
}

// A zpopCall is the operation, and whether a count asked for a list of pairs.
type zpopCall struct {
	op.ZPop
	counted bool
}

func parseZPop(end bool) func(*zpopCall, [][]byte) error {
	return func(o *zpopCall, args [][]byte) (err error) {
		*o = zpopCall{op.ZPop{Keys: args[1:2], Highest: end, Count: 1}, len(args) == 3}
		if len(args) > 3 {
			return errSyntax
		}
		if o.counted {
			o.Count, err = parseAtLeast(args[2], 0, errNegativeCount)
		}
		return err
	}
}

// takePopped returns what o popped, and does not leave it with o, which is pooled.
func takePopped(o *op.ZPop) []zset.Entry {
	popped := o.Popped
	o.Popped = nil
	return popped
}

func replyZPop(c *conn, o *zpopCall) {
	popped := takePopped(&o.ZPop)
	if o.counted {
		c.sortedEntries(popped, c.startEntries(len(popped), true))
		return
	}
	c.out.Array(2 * len(popped))
	c.sortedEntries(popped, flatPairs)
}

func parseZMPop(o *op.ZPop, args [][]byte) error {
	keys, err := parseAtLeast(args[1], 1, errNoKeysToPop)
	if err != nil {
		return err
	}
	rest := args[2:]
	if keys >= int64(len(rest)) {
		return errSyntax
	}
	*o = op.ZPop{Keys: rest[:keys], Highest: is(rest[keys], "max"), Count: 1}
	if !o.Highest && !is(rest[keys], "min") {
		return errSyntax
	}
	if rest = rest[keys+1:]; len(rest) >= 2 && is(rest[0], "count") {
		o.Count, err = parseAtLeast(rest[1], 1, errNothingToPop)
		if err != nil {
			return err
		}
		rest = rest[2:]
	}
	if len(rest) > 0 {
		return errSyntax
	}
	return nil
}

func replyZMPop(c *conn, o *op.ZPop) {
	if !replyBZMPop(c, o) {
		c.out.NullArray()
	}
}

func parseBZPop(end bool) func(*op.ZPop, [][]byte) (wait, error) {
	return func(o *op.ZPop, args [][]byte) (wait, error) {
		last := len(args) - 1
		*o = op.ZPop{Keys: args[1:last], Highest: end, Count: 1}
		return parseWait(o.Keys, args[last])
	}
}

func replyBZPop(c *conn, o *op.ZPop) (served bool) {
	popped := takePopped(o)
	if len(popped) == 0 {
		return false
	}
	c.out.Array(3)
	c.out.Bulk(o.From)
	c.sortedEntries(popped, flatPairs)
	return true
}

func parseBZMPop(o *op.ZPop, args [][]byte) (wait, error) {
	if err := parseZMPop(o, args[1:]); err != nil {
		return wait{}, err
	}
	return parseWait(o.Keys, args[1])
}

func replyBZMPop(c *conn, o *op.ZPop) (served bool) {
	popped := takePopped(o)
	if len(popped) == 0 {
		return false
	}
	c.out.Array(2)
	c.out.Bulk(o.From)
	c.out.Array(len(popped))
	c.sortedEntries(popped, nestedPairs)
	return true
}

// longestWait stands for any longer timeout, which a Duration could not hold.
const longestWait = 100 * 365 * 24 * time.Hour

// parseWait reads a timeout in seconds, and rounds it up to a millisecond.
func parseWait(keys [][]byte, timeout []byte) (wait, error) {
	seconds, ok := number.ParseFloat(timeout)
	switch millis := math.Ceil(seconds * 1000); {
	case !ok:
		return wait{}, errTimeoutNotFloat
	case millis >= math.MaxInt64:
		return wait{}, errTimeoutTooLong
	case millis < 0:
		return wait{}, errTimeoutNegative
	default:
		millis = min(millis, float64(longestWait.Milliseconds()))
		return wait{keys: keys, timeout: time.Duration(millis) * time.Millisecond}, nil
	}
}
