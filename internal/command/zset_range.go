package command

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	errScoreRange    = Error("ERR min or max is not a float")
	errLexRange      = Error("ERR min or max not valid string range item")
	errLimitOnRanks  = Error("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	errLexWithScores = Error("ERR syntax error, WITHSCORES not supported in combination with BYLEX")
)

// A rangeForm is one of the commands that Redis reads as a ZRANGE with some of
// its options already given.
type rangeForm struct {
	by      zset.By
	reverse bool
	open    bool // it takes BYSCORE, BYLEX and REV
	store   bool // it does not take WITHSCORES
}

// parse reads the two ends of a range, and the options after them.
func (f rangeForm) parse(q *zset.Query, args [][]byte) (withScores bool, err error) {
	*q = zset.Query{By: f.by, Reverse: f.reverse, Count: -1}
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch arg := rest[0]; {
		case !f.store && Is(arg, "withscores"):
			withScores = true
		case len(rest) > 2 && Is(arg, "limit"):
			q.Offset, q.Count, err = parseTwoInts(rest[1], rest[2])
			if err != nil {
				return false, err
			}
			rest = rest[2:]
		case f.open && !q.Reverse && Is(arg, "rev"):
			q.Reverse = true
		case f.open && q.By == zset.ByRank && Is(arg, "byscore"):
			q.By = zset.ByScore
		case f.open && q.By == zset.ByRank && Is(arg, "bylex"):
			q.By = zset.ByLex
		default:
			return false, ErrSyntax
		}
	}
	q.Limited = q.By != zset.ByRank
	switch {
	case !q.Limited && q.Count != -1:
		return false, errLimitOnRanks
	case withScores && q.By == zset.ByLex:
		return false, errLexWithScores
	case q.Reverse && q.By != zset.ByRank:
		return withScores, parseEnds(q, args[1], args[0])
	}
	return withScores, parseEnds(q, args[0], args[1])
}

func parseTwoInts(first, second []byte) (a, b int64, err error) {
	a, err = ParseInt(first)
	if err == nil {
		b, err = ParseInt(second)
	}
	return a, b, err
}

// parseEnds reads the ends of q, in the terms of q.By.
func parseEnds(q *zset.Query, low, high []byte) (err error) {
	var lowOK, highOK bool
	switch q.By {
	case zset.ByRank:
		q.Start, q.Stop, err = parseTwoInts(low, high)
		return err
	case zset.ByScore:
		q.Low, lowOK = number.ParseBound(low)
		q.High, highOK = number.ParseBound(high)
		err = errScoreRange
	case zset.ByLex:
		q.LowLex, lowOK = parseLexBound(low)
		q.HighLex, highOK = parseLexBound(high)
		err = errLexRange
	}
	if lowOK && highOK {
		return nil
	}
	return err
}

func parseLexBound(arg []byte) (zset.LexBound, bool) {
	switch {
	case string(arg) == "-":
		return zset.LexBound{Infinite: -1}, true
	case string(arg) == "+":
		return zset.LexBound{Infinite: +1}, true
	case len(arg) > 0 && (arg[0] == '[' || arg[0] == '('):
		return zset.LexBound{Member: arg[1:], Exclusive: arg[0] == '('}, true
	}
	return zset.LexBound{}, false
}

func (f rangeForm) read(c *Context, space *state.Space, args [][]byte) error {
	var q zset.Query
	withScores, err := f.parse(&q, args[2:])
	if err != nil {
		return err
	}
	set, err := space.SortedBy(args[1], q.By)
	if err != nil {
		return err
	}
	from, to := q.Positions(set)
	if key, ok := rangePage(set, from, to, q.Reverse); ok {
		key.form.withScores = withScores
		c.writePage(key, func() { c.replyRange(set, from, to, q.Reverse, withScores) })
	} else if !c.long(to - from) {
		c.replyRange(set, from, to, q.Reverse, withScores)
	}
	return nil
}

// A stamper is a zset.Reader whose ends have stamps. The Head has the lowest scores.
type stamper interface {
	Stamp(skiplist.End) (skiplist.Stamp, bool)
}

// rangePage returns the key of a range, if it is read from an end inwards and
// may be kept.
func rangePage(set zset.Reader, from, to int, reverse bool) (key pageKey, ok bool) {
	end := skiplist.Head
	if reverse {
		end, from, to = skiplist.Tail, set.Len()-to, set.Len()-from
	}
	stamped, ok := set.(stamper)
	if !ok || !worthKeeping(from, to) {
		return key, false
	}
	key = pageKey{from: from, to: to, form: pageForm{reverse: reverse}}
	key.stamp, ok = stamped.Stamp(end)
	return key, ok
}

func countsRange(by zset.By) readFunc {
	return func(c *Context, space *state.Space, args [][]byte) error {
		q := zset.Query{By: by}
		if err := parseEnds(&q, args[2], args[3]); err != nil {
			return err
		}
		set, err := space.SortedBy(args[1], by)
		if err != nil {
			return err
		}
		from, to := q.Positions(set)
		c.Out.Int(to - from)
		return nil
	}
}

func removesRange(by zset.By) *writer {
	parse := func(o *op.ZRemRange, args [][]byte) error {
		*o = op.ZRemRange{Key: args[1], Query: zset.Query{By: by}}
		return parseEnds(&o.Query, args[2], args[3])
	}
	return writes(parse, func(c *Context, o *op.ZRemRange) { c.Out.Int(o.Removed) })
}

func parseZRangeStore(o *op.ZRangeStore, args [][]byte) error {
	*o = op.ZRangeStore{To: args[1], From: args[2]}
	_, err := rangeForm{open: true, store: true}.parse(&o.Query, args[3:])
	return err
}
