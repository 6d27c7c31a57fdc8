package server

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errNotFloat      = replyError("ERR value is not a valid float")
	errNXAndXX       = replyError("ERR XX and NX options at the same time are not compatible")
	errGTLTAndNX     = replyError("ERR GT, LT, and/or NX options at the same time are not compatible")
	errManyIncrement = replyError("ERR INCR option supports a single increment-element pair")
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
			return errSyntax
		}
		if err := checkZAddFlags(o.Flags, len(rest)/2); err != nil {
			return err
		}
		for ; len(rest) > 0; rest = rest[2:] {
			score, ok := number.ParseFloat(rest[0])
			if !ok {
				return errNotFloat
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
	case is(arg, "nx"):
		o.Flags |= zset.OnlyNew
	case is(arg, "xx"):
		o.Flags |= zset.OnlyExisting
	case is(arg, "gt"):
		o.Flags |= zset.OnlyGreater
	case is(arg, "lt"):
		o.Flags |= zset.OnlyLess
	case is(arg, "incr"):
		o.Flags |= zset.Increment
	case is(arg, "ch"):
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

func replyZAdd(c *conn, o *zaddCall) {
	switch increment := o.Flags&zset.Increment != 0; {
	case increment && o.Result.Applied:
		c.out.Score(o.Result.Score)
	case increment:
		c.out.Null()
	case o.countChanged:
		c.out.Int(o.Result.Changed)
	default:
		c.out.Int(o.Result.New)
	}
}

func parseZRem(o *op.ZRem, args [][]byte) error {
	*o = op.ZRem{Key: args[1], Members: args[2:]}
	return nil
}

func zcard(c *conn, space *state.Space, args [][]byte) error {
	set, err := space.Sorted(args[1])
	if err != nil {
		return err
	}
	c.out.Int(set.Len())
	return nil
}

// zscore writes the score of each member that it is given.
func zscore(c *conn, space *state.Space, args [][]byte) error {
	set, err := space.Sorted(args[1])
	if err != nil {
		return err
	}
	for _, member := range args[2:] {
		if score, ok := set.Score(member); ok {
			c.out.Score(score)
		} else {
			c.out.Null()
		}
	}
	return nil
}

func zmscore(c *conn, space *state.Space, args [][]byte) error {
	c.out.Array(len(args) - 2)
	return zscore(c, space, args)
}

func zrank(c *conn, space *state.Space, args [][]byte) error {
	return c.sortedRank(space, args, false)
}

func zrevrank(c *conn, space *state.Space, args [][]byte) error {
	return c.sortedRank(space, args, true)
}

func (c *conn) sortedRank(space *state.Space, args [][]byte, reverse bool) error {
	withScore := len(args) == 4
	switch {
	case len(args) > 4:
		return errArity(commandName(args))
	case withScore && !is(args[3], "withscore"):
		return errSyntax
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
		c.out.Array(2)
		c.out.Int(position)
		c.out.Score(score)
	case ok:
		c.out.Int(position)
	case withScore:
		c.out.NullArray()
	default:
		c.out.Null()
	}
	return nil
}
