package server

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

const (
	limitSyntax   = " [LIMIT offset count]"
	rangeSyntax   = " start stop [BYSCORE|BYLEX] [REV]" + limitSyntax
	combineSyntax = "numkeys key... [WEIGHTS weight...] [AGGREGATE <SUM|MIN|MAX|COUNT>]"
	mpopSyntax    = "numkeys key... <MIN|MAX> [COUNT count]"
)

var (
	countedKeys = keyRange{count: 1}
	storeKeys   = keyRange{first: 1, last: 1, step: 1, count: 2}
	// The last argument of BZPOPMIN and BZPOPMAX is the timeout.
	waitedKeys = keyRange{first: 1, last: -2, step: 1}
)

var zsetCommands = []command{
	{name: "zadd", arity: -4, flags: fast | grows, keys: oneKey, member: -1, write: writes(parseZAdd(0), replyZAdd),
		syntax: "key [NX|XX] [GT|LT] [CH] [INCR] <score member>...", summary: "Gives members scores."},
	{name: "zincrby", arity: 4, flags: fast | grows, keys: oneKey, member: 3, write: writes(parseZAdd(zset.Increment), replyZAdd),
		syntax: "key increment member", summary: "Adds to a member's score."},
	{name: "zrem", arity: -3, flags: fast, keys: oneKey, member: 2, write: writes(parseZRem, func(c *conn, o *op.ZRem) { c.out.Int(o.Removed) }),
		syntax: "key member...", summary: "Removes members."},
	{name: "zremrangebyrank", arity: 4, keys: oneKey, write: removesRange(zset.ByRank),
		syntax: "key start stop", summary: "Removes the members in a range of ranks."},
	{name: "zremrangebyscore", arity: 4, keys: oneKey, write: removesRange(zset.ByScore),
		syntax: "key min max", summary: "Removes the members in a range of scores."},
	{name: "zremrangebylex", arity: 4, keys: oneKey, write: removesRange(zset.ByLex),
		syntax: "key min max", summary: "Removes the members in a range of names."},

	{name: "zcard", arity: 2, flags: fast, keys: oneKey, read: zcard,
		syntax: "key", summary: "Counts the members."},
	{name: "zscore", arity: 3, flags: fast | unranked, keys: oneKey, member: 2, read: zscore,
		syntax: "key member", summary: "Returns a member's score."},
	{name: "zmscore", arity: -3, flags: fast, keys: oneKey, read: zmscore,
		syntax: "key member...", summary: "Returns the scores of several members."},
	{name: "zrank", arity: -3, flags: fast, keys: oneKey, member: 2, read: zrank,
		syntax: "key member [WITHSCORE]", summary: "Returns a member's rank from 0, lowest score first."},
	{name: "zrevrank", arity: -3, flags: fast, keys: oneKey, member: 2, read: zrevrank,
		syntax: "key member [WITHSCORE]", summary: "Returns a member's rank from 0, highest score first."},
	{name: "zcount", arity: 4, flags: fast, keys: oneKey, read: countsRange(zset.ByScore),
		syntax: "key min max", summary: "Counts the members in a range of scores."},
	{name: "zlexcount", arity: 4, flags: fast, keys: oneKey, read: countsRange(zset.ByLex),
		syntax: "key min max", summary: "Counts the members in a range of names."},
	{name: "zrandmember", arity: -2, keys: oneKey, read: zrandmember,
		syntax: "key [count [WITHSCORES]]", summary: "Returns members at random."},
	{name: "zscan", arity: -3, keys: oneKey, read: zscan,
		syntax: "key " + scanSyntax, summary: "Walks the members and their scores, a few in each call."},

	{name: "zrange", arity: -4, keys: oneKey, read: rangeForm{open: true}.read,
		syntax: "key" + rangeSyntax + " [WITHSCORES]", summary: "Returns the members in a range of ranks, scores or names."},
	{name: "zrevrange", arity: -4, keys: oneKey, read: rangeForm{reverse: true}.read,
		syntax: "key start stop [WITHSCORES]", summary: "Returns the members in a range of ranks, highest score first."},
	{name: "zrangebyscore", arity: -4, keys: oneKey, read: rangeForm{by: zset.ByScore}.read,
		syntax: "key min max [WITHSCORES]" + limitSyntax, summary: "Returns the members in a range of scores."},
	{name: "zrevrangebyscore", arity: -4, keys: oneKey, read: rangeForm{by: zset.ByScore, reverse: true}.read,
		syntax: "key max min [WITHSCORES]" + limitSyntax, summary: "Returns the members in a range of scores, highest first."},
	{name: "zrangebylex", arity: -4, keys: oneKey, read: rangeForm{by: zset.ByLex}.read,
		syntax: "key min max" + limitSyntax, summary: "Returns the members in a range of names."},
	{name: "zrevrangebylex", arity: -4, keys: oneKey, read: rangeForm{by: zset.ByLex, reverse: true}.read,
		syntax: "key max min" + limitSyntax, summary: "Returns the members in a range of names, last first."},
	{name: "zrangestore", arity: -5, flags: grows, keys: twoKeys, write: writes(parseZRangeStore, func(c *conn, o *op.ZRangeStore) { c.out.Int(o.Stored) }),
		syntax: "destination source" + rangeSyntax, summary: "Stores a range as a new sorted set."},

	{name: "zpopmin", arity: -2, keys: oneKey, write: writes(parseZPop(lowest), replyZPop),
		syntax: "key [count]", summary: "Removes and returns the members with the lowest scores."},
	{name: "zpopmax", arity: -2, keys: oneKey, write: writes(parseZPop(highest), replyZPop),
		syntax: "key [count]", summary: "Removes and returns the members with the highest scores."},
	{name: "zmpop", arity: -4, keys: countedKeys, write: writes(parseZMPop, replyZMPop),
		syntax: mpopSyntax, summary: "Pops from the first of several sorted sets that has members."},
	{name: "bzpopmin", arity: -3, flags: fast, keys: waitedKeys, write: blocks(parseBZPop(lowest), replyBZPop),
		syntax: "key... timeout", summary: "Pops the member with the lowest score, or waits for one."},
	{name: "bzpopmax", arity: -3, flags: fast, keys: waitedKeys, write: blocks(parseBZPop(highest), replyBZPop),
		syntax: "key... timeout", summary: "Pops the member with the highest score, or waits for one."},
	{name: "bzmpop", arity: -5, keys: keyRange{count: 2}, write: blocks(parseBZMPop, replyBZMPop),
		syntax: "timeout " + mpopSyntax, summary: "Pops from the first of several sorted sets that has members, or waits for one."},

	{name: "zunion", arity: -3, keys: countedKeys, read: combines(zset.Union),
		syntax: combineSyntax + " [WITHSCORES]", summary: "Returns the union of sorted sets."},
	{name: "zinter", arity: -3, keys: countedKeys, read: combines(zset.Intersection),
		syntax: combineSyntax + " [WITHSCORES]", summary: "Returns the intersection of sorted sets."},
	{name: "zdiff", arity: -3, keys: countedKeys, read: combines(zset.Difference),
		syntax: "numkeys key... [WITHSCORES]", summary: "Returns the members of a sorted set that the others lack."},
	{name: "zintercard", arity: -3, keys: countedKeys, read: zintercard,
		syntax: "numkeys key... [LIMIT limit]", summary: "Counts the intersection of sorted sets."},
	{name: "zunionstore", arity: -4, flags: grows, keys: storeKeys, write: storesCombination(zset.Union),
		syntax: "destination " + combineSyntax, summary: "Stores the union of sorted sets."},
	{name: "zinterstore", arity: -4, flags: grows, keys: storeKeys, write: storesCombination(zset.Intersection),
		syntax: "destination " + combineSyntax, summary: "Stores the intersection of sorted sets."},
	{name: "zdiffstore", arity: -4, flags: grows, keys: storeKeys, write: storesCombination(zset.Difference),
		syntax: "destination numkeys key...", summary: "Stores the members of a sorted set that the others lack."},
}
