package model

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// scoreField refuses a first term that is a ratio.
func (d *definition) scoreField() *field {
	require(d.terms[0].divisor == "")
	return d.field(d.terms[0].field)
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

func (d *definition) scoreOf(r row) score {
	switch {
	case r.terms[0] != nil:
		return score{number: r.terms[0]}
	case d.terms[0].desc:
		return score{infinite: -1}
	}
	return score{infinite: 1}
}

func (d *definition) printScore(r row) reply {
	if s := d.scoreOf(r); s.infinite != 0 {
		return casetest.String(printScore(math.Inf(s.infinite)))
	}
	return d.scoreField().print(r.values[d.terms[0].field])
}

// within returns the test of a lower (side 1) or upper (side -1) bound.
func (d *definition) within(text string, side int) func(row) bool {
	text, exclusive := strings.CutPrefix(text, "(")
	rounded, err := strconv.ParseFloat(text, 64)
	require(err == nil)
	var bound score
	switch {
	case math.IsInf(rounded, 0):
		bound.infinite = int(math.Copysign(1, rounded))
	case d.scoreField().holds == "FLOAT":
		bound.number = new(big.Rat).SetFloat64(rounded)
	default:
		bound.number = parseNumber(text)
	}
	return func(r row) bool {
		c := d.scoreOf(r).compare(bound) * side
		return c > 0 || c == 0 && !exclusive
	}
}

// A sortedSet is a period as sorted-set commands see it.
type sortedSet struct {
	*definition
	rows []row // those with a position, in order
}

// listed returns the rows as ZRANGE or, reversed, ZREVRANGE lists them.
func (z sortedSet) listed(reversed bool) []row {
	rows := slices.Clone(z.rows)
	if z.terms[0].desc != reversed {
		slices.Reverse(rows)
	}
	return rows
}

func (z sortedSet) between(from, to string, byScore, reversed bool) []row {
	rows := z.listed(reversed)
	if byScore {
		if reversed {
			from, to = to, from
		}
		above, below := z.within(from, 1), z.within(to, -1)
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
	return part(rows, start, max(index(to)-start+1, 0))
}

func (b *board) asSortedSet(name string, args *words, got reply) reply {
	if name == "ZREM" {
		require(b.terms[0].divisor == "")
		return count(args.rest, b.del)
	}
	t := b.current()
	z := sortedSet{t.definition, b.ranked(t)}
	if name == "ZSCAN" {
		require(z.terms[0].divisor == "", "WRONGTYPE")
		return z.zscan(got)
	}
	require(z.terms[0].divisor == "") // WRONGTYPE, unless an argument is bad too
	switch name {
	case "ZREMRANGEBYRANK", "ZREMRANGEBYSCORE":
		require(len(b.kinds) == 1 && b.terms[0].divisor == "")
		var members []string
		for _, r := range z.between(args.next(), args.next(), name == "ZREMRANGEBYSCORE", false) {
			members = append(members, r.name)
		}
		return count(members, b.del)
	case "ZPOPMIN", "ZPOPMAX":
		require(len(b.kinds) == 1 && b.terms[0].divisor == "")
		var items []reply
		for _, r := range part(z.listed(name == "ZPOPMAX"), 0, args.int()) {
			if b.del(r.name) {
				items = append(items, casetest.String(r.name), z.printScore(r))
			}
		}
		return casetest.Array(items...)
	case "ZCARD":
		return casetest.Int(len(z.rows))
	case "ZCOUNT":
		return casetest.Int(len(z.between(args.next(), args.next(), true, false)))
	case "ZSCORE":
		return z.zscore(z.rows, args.next())
	case "ZMSCORE":
		var scores []reply
		for args.more() {
			scores = append(scores, z.zscore(z.rows, args.next()))
		}
		return casetest.Array(scores...)
	case "ZRANK", "ZREVRANK":
		return z.zrank(z.listed(name == "ZREVRANK"), args.next(), args.take("WITHSCORE"))
	case "ZRANGE", "ZREVRANGE", "ZRANGEBYSCORE", "ZREVRANGEBYSCORE":
		return z.zrange(args, strings.HasSuffix(name, "BYSCORE"), strings.HasPrefix(name, "ZREV"))
	}
	panic(&refusal{[]string{"WRONGTYPE"}})
}

// zscan is a scan that ends in one call. It takes the order from got.
func (z sortedSet) zscan(got reply) reply {
	place := map[string]int{}
	if len(got.Items) == 2 {
		for i := 0; i < len(got.Items[1].Items); i += 2 {
			place[got.Items[1].Items[i].Text] = i
		}
	}
	rows := z.listed(false)
	slices.SortFunc(rows, func(x, y row) int { return place[x.name] - place[y.name] })
	var items []reply
	for _, r := range rows {
		items = append(items, casetest.String(r.name), z.printScore(r))
	}
	return casetest.Array(casetest.String("0"), casetest.Array(items...))
}

func (d *definition) zscore(rows []row, member string) reply {
	if r, found := find(rows, member); found {
		return d.printScore(r)
	}
	return casetest.Nil
}

func (z sortedSet) zrank(rows []row, member string, withScore bool) reply {
	switch i := position(rows, member); {
	case i < 0:
		return casetest.Nil
	case withScore:
		return casetest.Array(casetest.Int(i), z.printScore(rows[i]))
	default:
		return casetest.Int(i)
	}
}

func (z sortedSet) zrange(args *words, byScore, reversed bool) reply {
	from, to := args.next(), args.next()
	byScore, reversed = args.take("BYSCORE") || byScore, args.take("REV") || reversed
	rows := z.between(from, to, byScore, reversed)
	if args.take("LIMIT") {
		rows = part(rows, args.int(), args.count())
	}
	var items []reply
	withScores := args.take("WITHSCORES")
	for _, r := range rows {
		items = append(items, casetest.String(r.name))
		if withScores {
			items = append(items, z.printScore(r))
		}
	}
	return casetest.Array(items...)
}
