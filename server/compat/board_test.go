package compat_test

import (
	"slices"
	"testing"
)

// boardTemplates are the commands that a board takes. They make no ties.
var boardTemplates = lines(`
	ZADD b { distinct } { distinct }
	ZADD b [ NX|XX ] [ GT|LT ] [ CH ] { distinct }
	ZADD b XX INCR 16|-32|0 m1|m2|m3
	ZREM b { m1|m2|m3|m4 }
	ZREMRANGEBYRANK b index index
	ZREMRANGEBYSCORE b bound bound
	ZCARD b
	ZSCORE b m1|m2|m3
	ZMSCORE b { m1|m2|m3|m4 }
	ZRANK|ZREVRANK b m1|m2|m3 [ WITHSCORE ]
	ZCOUNT b bound bound
	ZRANGE b index index [ REV ] [ WITHSCORES ]
	ZRANGE b bound bound BYSCORE [ REV ] [ LIMIT index index ] [ WITHSCORES ]
	ZREVRANGE b index index [ WITHSCORES ]
	ZRANGEBYSCORE|ZREVRANGEBYSCORE b bound bound [ WITHSCORES ] [ LIMIT index index ]
	ZSCAN b 0 [ MATCH pattern ] COUNT 10000
`)

// A board differs from a sorted set only in its ties, and not even there if
// it is ordered as Redis orders one.
func TestBoardRepliesAsASortedSetDoes(t *testing.T) {
	ours, redis := startBoth(t)
	tying := slices.Concat(boardTemplates, lines("ZINCRBY b 1|-1|2 m1|m2|m3|m4\nZADD b { 0|1|2 m1|m2|m3|m4 }"))
	for definition, templates := range map[string][][]string{
		"BY score DESC": boardTemplates,
		"BY score DESC BY time ASC FIELD score FLOAT": boardTemplates,
		"BY score ASC TIES MEMBER":                    tying,
		"BY score ASC TIES MEMBER FIELD score FLOAT":  tying,
	} {
		t.Run(definition, func(t *testing.T) {
			g := newGenerator(*firstSeed)
			twins := []*twin{newTwin(t, ours, redis, "2"), newTwin(t, ours, redis, "3")}
			twins[0].run([]string{"FLUSHALL"})
			session{twins[0].ours, t}.do("LB.CREATE b %s", definition)
			for range *seeds * roundsPerSeed / 8 {
				pick(g, twins).run(g.expand(pick(g, templates)))
			}
		})
	}
}
