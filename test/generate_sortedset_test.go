package test

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) pairs(holds string, n int) (pairs string) {
	for range n {
		pairs += " " + g.value(holds) + " " + g.member()
	}
	return pairs
}

func (g *generator) bound(s *sketch) string {
	number := pick(g, "-inf", "+inf", "0.15", "2.5", "-1e30", "1e30", "9007199254740992.5", g.value(s.scoreType()), g.value(s.scoreType()))
	if slices.Contains([]string{"nan", "1e309"}, number) {
		number = "low"
	}
	return pick(g, "", "", "(") + number
}

func (g *generator) sortedSet(s *sketch) string {
	bounds := g.bound(s) + " " + g.bound(s)
	index := func() int { return g.IntN(2*g.members) - g.members }
	indexes, low := fmt.Sprint(index(), " ", index()), index()
	scores := g.maybe(50, "WITHSCORES")
	limit := g.maybe(40, fmt.Sprint("LIMIT ", g.IntN(g.members/2), " ", g.count()))
	options := g.maybe(30, pick(g, "NX", "XX")) + g.maybe(30, pick(g, "GT", "LT")) + g.maybe(50, "CH")
	name, rest, _ := strings.Cut(pick(g,
		"ZADD "+options+g.pairs(s.scoreType(), 1+g.IntN(4)),
		"ZADD "+options+g.pairs(s.scoreType(), 1),
		pick(g, "ZINCRBY ", "ZADD "+options+" INCR")+g.pairs(s.scoreType(), 1),
		pick(g, "ZREM "+g.someMembers(), fmt.Sprint("ZREMRANGEBYRANK ", low, " ", low+1), "ZCARD", "ZCOUNT "+bounds, pick(g, "ZPOPMIN 1", "ZPOPMAX 2")),
		pick(g, "ZSCORE "+g.member(), "ZMSCORE "+g.someMembers(), "ZCOUNT "+bounds, "ZREMRANGEBYSCORE 1 (2"),
		pick(g, "ZRANK ", "ZREVRANK ")+g.member()+g.maybe(50, "WITHSCORE"),
		pick(g, "ZRANGE "+indexes+g.maybe(50, "REV"), "ZREVRANGE "+indexes)+scores,
		pick(g, "ZRANGE "+bounds+" BYSCORE"+g.maybe(50, "REV"), "ZRANGEBYSCORE "+bounds, "ZREVRANGEBYSCORE "+bounds)+limit+scores,
	), " ")
	return name + " " + s.key + " " + rest
}
