package model

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// plain knows just enough of a plain sorted set to fill one.
func (m *Model) plain(name, key string, args *words) reply {
	if name != "ZADD" {
		panic("the model has no " + name + " for a plain sorted set")
	}
	if m.sets[key] == nil {
		m.sets[key] = map[string]float64{}
	}
	before := len(m.sets[key])
	for args.more() {
		score, _ := strconv.ParseFloat(args.next(), 64)
		m.sets[key][args.next()] = score
	}
	return casetest.Int(len(m.sets[key]) - before)
}

func (b *board) adopt(set map[string]float64) {
	require(b.terms[0].divisor < 0)
	members := slices.SortedFunc(maps.Keys(set), func(x, y string) int { return cmp.Or(cmp.Compare(set[x], set[y]), cmp.Compare(x, y)) })
	if b.terms[0].desc != (b.ties == "LAST") {
		slices.Reverse(members)
	}
	for _, member := range members {
		b.apply(b.scoreRequest("SET", printScore(set[member]), member))
	}
}

func (b *board) scoreRequest(verb, score, member string) *request {
	r := b.newRequest(member)
	b.ask(r, verb, b.terms[0].field, score)
	return r
}

// A score is a number, or an infinity with this sign.
type score struct {
	infinite int
	number   *big.Rat
}

func (s score) compare(other score) int {
	if s.infinite != 0 || other.infinite != 0 {
		return s.infinite - other.infinite
	}
	return s.number.Cmp(other.number)
}

func (b *board) scoreOf(r row) score {
	switch {
	case r.terms[0] != nil:
		return score{number: r.terms[0]}
	case b.terms[0].desc:
		return score{infinite: -1}
	}
	return score{infinite: 1}
}

func (b *board) printScore(r row) reply {
	if s := b.scoreOf(r); s.infinite != 0 {
		return casetest.String(printScore(math.Inf(s.infinite)))
	}
	return b.fields[b.terms[0].field].print(r.values[b.terms[0].field])
}

// within returns the test of a lower (side 1) or upper (side -1) bound.
func (b *board) within(text string, side int) func(row) bool {
	text, exclusive := strings.CutPrefix(text, "(")
	rounded, err := strconv.ParseFloat(text, 64)
	require(err == nil)
	var bound score
	switch {
	case math.IsInf(rounded, 0):
		bound.infinite = int(math.Copysign(1, rounded))
	case b.fields[b.terms[0].field].holds == "FLOAT":
		bound.number = new(big.Rat).SetFloat64(rounded)
	default:
		bound.number, _ = parseNumber(text)
	}
	return func(r row) bool {
		c := b.scoreOf(r).compare(bound) * side
		return c > 0 || c == 0 && !exclusive
	}
}

// listed returns the rows as ZRANGE or, reversed, ZREVRANGE lists them.
func (b *board) listed(reversed bool) []row {
	rows := b.visible(b.open()[0])
	if b.terms[0].desc != reversed {
		slices.Reverse(rows)
	}
	return rows
}

func (b *board) between(from, to string, byScore, reversed bool) []row {
	rows := b.listed(reversed)
	if byScore {
		if reversed {
			from, to = to, from
		}
		above, below := b.within(from, 1), b.within(to, -1)
		return slices.DeleteFunc(rows, func(r row) bool { return !above(r) || !below(r) })
	}
	index := func(text string) int {
		i := (&words{[]string{text}}).int()
		if i < 0 {
			i += len(rows)
		}
		return i
	}
	start := max(index(from), 0)
	return window(rows, start, max(index(to)-start+1, 0))
}

func (b *board) asSortedSet(name string, args *words) reply {
	require(b.terms[0].divisor < 0) // WRONGTYPE, unless an argument is bad too
	switch name {
	case "ZADD":
		return b.zadd(args)
	case "ZINCRBY":
		return b.zadd(&words{append([]string{"INCR"}, args.rest...)})
	case "ZREM":
		return count(args.rest, b.del)
	case "ZREMRANGEBYRANK", "ZREMRANGEBYSCORE":
		require(len(b.kinds) == 1)
		rows := b.between(args.next(), args.next(), name == "ZREMRANGEBYSCORE", false)
		for _, r := range rows {
			b.del(r.name)
		}
		return casetest.Int(len(rows))
	case "ZCARD":
		return casetest.Int(len(b.listed(false)))
	case "ZCOUNT":
		return casetest.Int(len(b.between(args.next(), args.next(), true, false)))
	case "ZSCORE":
		return b.zscore(b.listed(false), args.next())
	case "ZMSCORE":
		var scores []reply
		for args.more() {
			scores = append(scores, b.zscore(b.listed(false), args.next()))
		}
		return casetest.Array(scores...)
	case "ZRANK", "ZREVRANK":
		return b.zrank(b.listed(name == "ZREVRANK"), args.next(), args.take("WITHSCORE"))
	case "ZRANGE", "ZREVRANGE", "ZRANGEBYSCORE", "ZREVRANGEBYSCORE":
		return b.zrange(args, strings.HasSuffix(name, "BYSCORE"), strings.HasPrefix(name, "ZREV"))
	}
	panic(refusal{"WRONGTYPE"})
}

// zscan is a scan that ends in one call. It takes the order from got.
func (b *board) zscan(got reply) reply {
	require(b.terms[0].divisor < 0, "WRONGTYPE")
	place := map[string]int{}
	if len(got.Items) == 2 {
		for i := 0; i < len(got.Items[1].Items); i += 2 {
			place[got.Items[1].Items[i].Text] = i
		}
	}
	rows := b.listed(false)
	slices.SortFunc(rows, func(x, y row) int { return place[x.name] - place[y.name] })
	var items []reply
	for _, r := range rows {
		items = append(items, casetest.String(r.name), b.printScore(r))
	}
	return casetest.Array(casetest.String("0"), casetest.Array(items...))
}

func (b *board) zscore(rows []row, member string) reply {
	if i := find(rows, member); i >= 0 {
		return b.printScore(rows[i])
	}
	return casetest.Nil
}

func (b *board) zrank(rows []row, member string, withScore bool) reply {
	switch i := find(rows, member); {
	case i < 0:
		return casetest.Nil
	case withScore:
		return casetest.Array(casetest.Int(i), b.printScore(rows[i]))
	default:
		return casetest.Int(i)
	}
}

func (b *board) zrange(args *words, byScore, reversed bool) reply {
	from, to := args.next(), args.next()
	byScore, reversed = args.take("BYSCORE") || byScore, args.take("REV") || reversed
	rows := b.between(from, to, byScore, reversed)
	if args.take("LIMIT") {
		rows = window(rows, args.int(), args.count())
	}
	var items []reply
	withScores := args.take("WITHSCORES")
	for _, r := range rows {
		items = append(items, casetest.String(r.name))
		if withScores {
			items = append(items, b.printScore(r))
		}
	}
	return casetest.Array(items...)
}

// zadd takes its options in the order of Redis's manual.
func (b *board) zadd(args *words) reply {
	verb, condition := "SET", ""
	if args.take("NX") {
		condition = "NEW"
	} else if args.take("XX") {
		condition = "EXISTS"
	}
	if args.take("GT") {
		verb = "MAX"
	} else if args.take("LT") {
		verb = "MIN"
	}
	require(verb == "SET" || condition != "NEW")
	countChanged := args.take("CH")
	if args.take("INCR") {
		require(verb == "SET" && len(args.rest) == 2)
		verb = "ADD"
	}
	var requests []*request
	for args.more() {
		r := b.scoreRequest(verb, args.next(), args.next())
		r.condition = condition
		requests = append(requests, r)
	}
	n := 0
	for _, o := range b.apply(requests...) {
		switch {
		case verb == "ADD" && o.applied:
			return b.zscore(b.open()[0].rows, requests[0].member)
		case verb == "ADD":
			return casetest.Nil
		case o.created || countChanged && o.changed:
			n++
		}
	}
	return casetest.Int(n)
}
