package command

import (
	"math"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errNegativeCount   = Error("ERR value is out of range, must be positive")
	errNoKeysToPop     = Error("ERR numkeys should be greater than 0")
	errNothingToPop    = Error("ERR count should be greater than 0")
	errTimeoutNotFloat = Error("ERR timeout is not a float or out of range")
	errTimeoutNegative = Error("ERR timeout is negative")
	errTimeoutTooLong  = Error("ERR timeout is out of range")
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
			return ErrSyntax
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

func replyZPop(c *Context, o *zpopCall) {
	popped := takePopped(&o.ZPop)
	if o.counted {
		c.sortedEntries(popped, c.startEntries(len(popped), true))
		return
	}
	c.Out.Array(2 * len(popped))
	c.sortedEntries(popped, flatPairs)
}

func parseZMPop(o *op.ZPop, args [][]byte) error {
	keys, err := parseAtLeast(args[1], 1, errNoKeysToPop)
	if err != nil {
		return err
	}
	rest := args[2:]
	if keys >= int64(len(rest)) {
		return ErrSyntax
	}
	*o = op.ZPop{Keys: rest[:keys], Highest: Is(rest[keys], "max"), Count: 1}
	if !o.Highest && !Is(rest[keys], "min") {
		return ErrSyntax
	}
	if rest = rest[keys+1:]; len(rest) >= 2 && Is(rest[0], "count") {
		o.Count, err = parseAtLeast(rest[1], 1, errNothingToPop)
		if err != nil {
			return err
		}
		rest = rest[2:]
	}
	if len(rest) > 0 {
		return ErrSyntax
	}
	return nil
}

func replyZMPop(c *Context, o *op.ZPop) {
	if !replyBZMPop(c, o) {
		c.Out.NullArray()
	}
}

func parseBZPop(end bool) func(*op.ZPop, [][]byte) (Wait, error) {
	return func(o *op.ZPop, args [][]byte) (Wait, error) {
		last := len(args) - 1
		*o = op.ZPop{Keys: args[1:last], Highest: end, Count: 1}
		return parseWait(o.Keys, args[last])
	}
}

func replyBZPop(c *Context, o *op.ZPop) (served bool) {
	popped := takePopped(o)
	if len(popped) == 0 {
		return false
	}
	c.Out.Array(3)
	c.Out.Bulk(o.From)
	c.sortedEntries(popped, flatPairs)
	return true
}

func parseBZMPop(o *op.ZPop, args [][]byte) (Wait, error) {
	if err := parseZMPop(o, args[1:]); err != nil {
		return Wait{}, err
	}
	return parseWait(o.Keys, args[1])
}

func replyBZMPop(c *Context, o *op.ZPop) (served bool) {
	popped := takePopped(o)
	if len(popped) == 0 {
		return false
	}
	c.Out.Array(2)
	c.Out.Bulk(o.From)
	c.Out.Array(len(popped))
	c.sortedEntries(popped, nestedPairs)
	return true
}

// longestWait stands for any longer timeout, which a Duration could not hold.
const longestWait = 100 * 365 * 24 * time.Hour

// parseWait reads a timeout in seconds, and rounds it up to a millisecond.
func parseWait(keys [][]byte, timeout []byte) (Wait, error) {
	seconds, ok := number.ParseFloat(timeout)
	switch millis := math.Ceil(seconds * 1000); {
	case !ok:
		return Wait{}, errTimeoutNotFloat
	case millis >= math.MaxInt64:
		return Wait{}, errTimeoutTooLong
	case millis < 0:
		return Wait{}, errTimeoutNegative
	default:
		millis = min(millis, float64(longestWait.Milliseconds()))
		return Wait{Keys: keys, Timeout: time.Duration(millis) * time.Millisecond}, nil
	}
}
