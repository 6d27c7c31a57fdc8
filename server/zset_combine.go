package server

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/combine"
)

const (
	errWeight        = replyError("ERR weight value is not a float")
	errNegativeLimit = replyError("ERR LIMIT can't be negative")
)

// A combination is a call of ZUNION, ZINTER, ZDIFF or one of their variants.
type combination struct {
	combine.Formula
	result     combinationResult
	withScores bool
	limit      int64
}

// A combinationResult is what a command does with a combination.
type combinationResult uint8

const (
	returned combinationResult = iota
	stored
	counted
)

var aggregateNames = []string{combine.Sum: "sum", combine.Min: "min", combine.Max: "max", combine.Count: "count"}

func parseCombination(operator combine.Operator, result combinationResult, args [][]byte) (combination, error) {
	call, rest := combination{result: result}, args[1:]
	if result == stored {
		rest = rest[1:]
	}
	keys, err := parseInt(rest[0])
	switch rest = rest[1:]; {
	case err != nil:
		return call, err
	case keys < 1:
		return call, replyError("ERR at least 1 input key is needed for '" + commandName(args) + "' command")
	case keys > int64(len(rest)):
		return call, errSyntax
	}
	call.Operator, call.Keys = operator, rest[:keys]
	for rest = rest[keys:]; len(rest) > 0; {
		rest, err = call.takeOption(rest[0], rest[1:])
		if err != nil {
			return call, lateError{err, call.Check}
		}
	}
	return call, nil
}

// takeOption reads one option, and returns the arguments after it.
func (call *combination) takeOption(name []byte, args [][]byte) (rest [][]byte, err error) {
	scored := call.Operator != combine.Difference && call.result != counted
	switch {
	case scored && is(name, "weights") && len(args) >= len(call.Keys):
		call.Weights = make([]float64, len(call.Keys))
		for i := range call.Weights {
			var ok bool
			call.Weights[i], ok = number.ParseFloat(args[i])
			if !ok {
				return nil, errWeight
			}
		}
		return args[len(call.Keys):], nil
	case scored && is(name, "aggregate") && len(args) > 0:
		if i := slices.IndexFunc(aggregateNames, func(name string) bool { return is(args[0], name) }); i >= 0 {
			call.Aggregate = combine.Aggregate(i)
			return args[1:], nil
		}
	case call.result == returned && is(name, "withscores"):
		call.withScores = true
		return args, nil
	case call.result == counted && is(name, "limit") && len(args) > 0:
		call.limit, err = parseAtLeast(args[0], 0, errNegativeLimit)
		return args[1:], err
	}
	return nil, errSyntax
}

func combines(operator combine.Operator) readFunc {
	return func(c *conn, space *state.Space, args [][]byte) error {
		call, err := parseCombination(operator, returned, args)
		if err != nil {
			return err
		}
		entries, err := call.Entries(space)
		c.sortedEntries(entries, c.startEntries(len(entries), call.withScores))
		return err
	}
}

func zintercard(c *conn, space *state.Space, args [][]byte) error {
	call, err := parseCombination(combine.Intersection, counted, args)
	if err != nil {
		return err
	}
	n, err := call.Len(space, call.limit)
	c.out.Int64(n)
	return err
}

func storesCombination(operator combine.Operator) *writer {
	parse := func(o *op.ZCombine, args [][]byte) error {
		call, err := parseCombination(operator, stored, args)
		*o = op.ZCombine{To: args[1], Formula: call.Formula}
		return err
	}
	return writes(parse, func(c *conn, o *op.ZCombine) { c.out.Int(o.Stored) })
}
