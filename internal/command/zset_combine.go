package command

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errWeight        = Error("ERR weight value is not a float")
	errNegativeLimit = Error("ERR LIMIT can't be negative")
)

// A combination is a call of ZUNION, ZINTER, ZDIFF or one of their variants.
type combination struct {
	zset.Formula
	result     combinationResult
	withScores bool
	limit      int64
	mostRows   int // that the result can have; start sets it
}

// A combinationResult is what a command does with a combination.
type combinationResult uint8

const (
	returned combinationResult = iota
	stored
	counted
)

var aggregateNames = []string{zset.Sum: "sum", zset.Min: "min", zset.Max: "max", zset.Count: "count"}

func parseCombination(operator zset.Operator, result combinationResult, args [][]byte) (combination, error) {
	call, rest := combination{result: result}, args[1:]
	if result == stored {
		rest = rest[1:]
	}
	keys, err := ParseInt(rest[0])
	rest = rest[1:]
	switch {
	case err != nil:
		return call, err
	case keys < 1:
		return call, Error("ERR at least 1 input key is needed for '" + commandName(args) + "' command")
	case keys > int64(len(rest)):
		return call, ErrSyntax
	}
	call.Operator, call.Keys = operator, rest[:keys]
	for rest = rest[keys:]; len(rest) > 0; {
		rest, err = call.takeOption(rest[0], rest[1:])
		if err != nil {
			return call, lateError{err, call.checkTypes}
		}
	}
	return call, nil
}

func (call *combination) checkTypes(space *state.Space) error {
	_, err := space.Inputs(call.Keys)
	return err
}

// takeOption reads one option, and returns the arguments after it.
func (call *combination) takeOption(name []byte, args [][]byte) (rest [][]byte, err error) {
	scored := call.Operator != zset.Difference && call.result != counted
	switch {
	case scored && Is(name, "weights") && len(args) >= len(call.Keys):
		call.Weights = make([]float64, len(call.Keys))
		for i := range call.Weights {
			var ok bool
			call.Weights[i], ok = number.ParseFloat(args[i])
			if !ok {
				return nil, errWeight
			}
		}
		return args[len(call.Keys):], nil
	case scored && Is(name, "aggregate") && len(args) > 0:
		if i := slices.IndexFunc(aggregateNames, func(name string) bool { return Is(args[0], name) }); i >= 0 {
			call.Aggregate = zset.Aggregate(i)
			return args[1:], nil
		}
	case call.result == returned && Is(name, "withscores"):
		call.withScores = true
		return args, nil
	case call.result == counted && Is(name, "limit") && len(args) > 0:
		call.limit, err = parseAtLeast(args[0], 0, errNegativeLimit)
		return args[1:], err
	}
	return nil, ErrSyntax
}

// start reports whether the handler may work the combination out.
func (call *combination) start(c *Context, space *state.Space, inputs []zset.Input) bool {
	sizes, total := make([]int, len(inputs)), 0
	for i, in := range inputs {
		sizes[i] = in.Len()
		total += sizes[i]
	}
	call.mostRows = total
	switch call.Operator {
	case zset.Intersection:
		call.mostRows = slices.Min(sizes)
	case zset.Difference:
		call.mostRows = sizes[0]
	}
	if c.long(min(total, call.mostRows*len(inputs))) {
		return false
	}
	if c.Script != nil {
		c.Script.Charge(op.Cost{Bytes: op.CostOfFormula(&call.Formula, space).Bytes})
	}
	if c.sink == nil || call.result == counted || total == 0 {
		return true
	}
	// A row's name is copied into the result, and into the table that finds repeats.
	inputBytes := 0
	for _, in := range inputs {
		inputBytes += in.Memory()
	}
	return c.reserve(call.mostRows * (bytesPerResultRow + 2*inputBytes/total))
}

// mostListed bounds a result that is sorted in one list, which keeps a score of
// −0 as Redis does. To allocate a longer list would make the whole process wait.
const mostListed = 100_000

func combines(operator zset.Operator) readFunc {
	return func(c *Context, space *state.Space, args [][]byte) error {
		call, err := parseCombination(operator, returned, args)
		if err != nil {
			return err
		}
		inputs, err := space.Inputs(call.Keys)
		if err != nil || !call.start(c, space, inputs) {
			return err
		}
		if call.mostRows > mostListed {
			result := call.Set(inputs)
			c.replyRange(result, 0, result.Len(), false, call.withScores)
			return nil
		}
		entries := call.Entries(inputs)
		c.sortedEntries(entries, c.startEntries(len(entries), call.withScores))
		return nil
	}
}

func zintercard(c *Context, space *state.Space, args [][]byte) error {
	call, err := parseCombination(zset.Intersection, counted, args)
	if err != nil {
		return err
	}
	inputs, err := space.Inputs(call.Keys)
	if err != nil || !call.start(c, space, inputs) {
		return err
	}
	c.Out.Int64(call.Len(inputs, call.limit))
	return nil
}

func storesCombination(operator zset.Operator) *writer {
	parse := func(o *op.ZCombine, args [][]byte) error {
		call, err := parseCombination(operator, stored, args)
		*o = op.ZCombine{To: args[1], Formula: call.Formula}
		return err
	}
	return writes(parse, func(c *Context, o *op.ZCombine) { c.Out.Int(o.Stored) })
}
