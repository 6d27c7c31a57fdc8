package command

import (
	"bytes"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errNotFloat      = Error("ERR value is not a valid float")
	errNXAndXX       = Error("ERR XX and NX options at the same time are not compatible")
	errGTLTAndNX     = Error("ERR GT, LT, and/or NX options at the same time are not compatible")
	errManyIncrement = Error("ERR INCR option supports a single increment-element pair")
)

// A zaddCall is the operation, and the option that concerns only the reply.
type zaddCall struct {
	op.ZAdd
	countChanged bool
}

// parseZAdd reads ZADD and, as Redis does with the same code, ZINCRBY.
func parseZAdd(flags zset.Flags) func(*zaddCall, [][]byte) error {
	return func(o *zaddCall, args [][]byte) error {
		*o = zaddCall{ZAdd: op.ZAdd{Key: args[1], Pairs: o.Pairs[:0], Flags: flags}}
		rest := args[2:]
		for len(rest) > 0 && o.takeOption(rest[0]) {
			rest = rest[1:]
		}
		if len(rest) == 0 || len(rest)%2 != 0 {
			return ErrSyntax
		}
		if err := checkZAddFlags(o.Flags, len(rest)/2); err != nil {
			return err
		}
		for ; len(rest) > 0; rest = rest[2:] {
			score, ok := number.ParseFloat(rest[0])
			if !ok {
				if _, fit := number.Int.ParseDuration(rest[0]); fit == number.NotANumber || !bytes.ContainsRune(rest[0], ':') {
					return errNotFloat
				}
				o.Durations = true
			}
			o.Pairs = append(o.Pairs, zset.Pair{Member: rest[1], Score: score, Text: rest[0]})
		}
		return nil
	}
}

func (o *zaddCall) takeOption(arg []byte) bool {
	switch {
	case len(arg) == 0 || arg[0] <= '9':
		return false // the usual case: a score
	case Is(arg, "nx"):
		o.Flags |= zset.OnlyNew
	case Is(arg, "xx"):
		o.Flags |= zset.OnlyExisting
	case Is(arg, "gt"):
		o.Flags |= zset.OnlyGreater
	case Is(arg, "lt"):
		o.Flags |= zset.OnlyLess
	case Is(arg, "incr"):
		o.Flags |= zset.Increment
	case Is(arg, "ch"):
		o.countChanged = true
	default:
		return false
	}
	return true
}

func checkZAddFlags(flags zset.Flags, pairs int) error {
	switch exclusive := flags & (zset.OnlyNew | zset.OnlyGreater | zset.OnlyLess); {
	case flags&zset.OnlyNew != 0 && flags&zset.OnlyExisting != 0:
		return errNXAndXX
	case exclusive&(exclusive-1) != 0:
		return errGTLTAndNX
	case flags&zset.Increment != 0 && pairs > 1:
		return errManyIncrement
	}
	return nil
}

func replyZAdd(c *Context, o *zaddCall) {
	switch increment := o.Flags&zset.Increment != 0; {
	case increment && o.Result.Applied:
		c.Out.Score(o.Result.Score)
	case increment:
		c.Out.Null()
	case o.countChanged:
		c.Out.Int(o.Result.Changed)
	default:
		c.Out.Int(o.Result.New)
	}
}

func parseZRem(o *op.ZRem, args [][]byte) error {
	*o = op.ZRem{Key: args[1], Members: args[2:]}
	return nil
}

func zcard(c *Context, space *state.Space, args [][]byte) error {
	set, err := space.Sorted(args[1])
	if err != nil {
		return err
	}
	c.Out.Int(set.Len())
	return nil
}

// zscore writes the score of each member that it is given.
func zscore(c *Context, space *state.Space, args [][]byte) error {
	set, err := space.Sorted(args[1])
	if err != nil {
		return err
	}
	for _, member := range args[2:] {
		if score, ok := set.Score(member); ok {
			c.Out.Score(score)
		} else {
			c.Out.Null()
		}
	}
	return nil
}

func zmscore(c *Context, space *state.Space, args [][]byte) error {
	c.Out.Array(len(args) - 2)
	return zscore(c, space, args)
}

func zrank(c *Context, space *state.Space, args [][]byte) error {
	return c.sortedRank(space, args, false)
}

func zrevrank(c *Context, space *state.Space, args [][]byte) error {
	return c.sortedRank(space, args, true)
}

func (c *Context) sortedRank(space *state.Space, args [][]byte, reverse bool) error {
	withScore := len(args) == 4
	switch {
	case len(args) > 4:
		return ArityError(commandName(args))
	case withScore && !Is(args[3], "withscore"):
		return ErrSyntax
	}
	set, err := space.Sorted(args[1])
	if err != nil {
		return err
	}
	position, ok := set.Position(args[2])
	if reverse {
		position = set.Len() - 1 - position
	}
	switch {
	case ok && withScore:
		score, _ := set.Score(args[2])
		c.Out.Array(2)
		c.Out.Int(position)
		c.Out.Score(score)
	case ok:
		c.Out.Int(position)
	case withScore:
		c.Out.NullArray()
	default:
		c.Out.Null()
	}
	return nil
}
