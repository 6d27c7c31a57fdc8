package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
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
	storeKeys = []KeySpec{keyAt(1, Written), {count: 2, access: Read}}
	// The last argument of BZPOPMIN and BZPOPMAX is the timeout.
	waitedKeys = []KeySpec{{first: 1, last: -2, step: 1, access: Read | Written}}
)

var zsetCommands = []Command{
	{Name: "zadd", Arity: -4, Flags: Fast | Grows, Keys: oneKey(Written), write: writes(parseZAdd(0), replyZAdd),
		Syntax: "key [NX|XX] [GT|LT] [CH] [INCR] <score member>...", Summary: "Gives members scores."},
	{Name: "zincrby", Arity: 4, Flags: Fast | Grows, Keys: oneKey(Read | Written), write: writes(parseZAdd(zset.Increment), replyZAdd),
		Syntax: "key increment member", Summary: "Adds to a member's score."},
	{Name: "zrem", Arity: -3, Flags: Fast, Keys: oneKey(Written), write: writes(parseZRem, func(c *Context, o *op.ZRem) { c.Out.Int(o.Removed) }),
		Syntax: "key member...", Summary: "Removes members."},
	{Name: "zremrangebyrank", Arity: 4, Keys: oneKey(Written), write: removesRange(zset.ByRank),
		Syntax: "key start stop", Summary: "Removes the members in a range of ranks."},
	{Name: "zremrangebyscore", Arity: 4, Keys: oneKey(Written), write: removesRange(zset.ByScore),
		Syntax: "key min max", Summary: "Removes the members in a range of scores."},
	{Name: "zremrangebylex", Arity: 4, Keys: oneKey(Written), write: removesRange(zset.ByLex),
		Syntax: "key min max", Summary: "Removes the members in a range of names."},

	{Name: "zcard", Arity: 2, Flags: Fast, Keys: oneKey(Inspected), read: zcard,
		Syntax: "key", Summary: "Counts the members."},
	{Name: "zscore", Arity: 3, Flags: Fast | unranked, Keys: oneKey(Read), member: 2, read: zscore,
		Syntax: "key member", Summary: "Returns a member's score."},
	{Name: "zmscore", Arity: -3, Flags: Fast, Keys: oneKey(Read), read: zmscore,
		Syntax: "key member...", Summary: "Returns the scores of several members."},
	{Name: "zrank", Arity: -3, Flags: Fast, Keys: oneKey(Read), member: 2, read: zrank,
		Syntax: "key member [WITHSCORE]", Summary: "Returns a member's rank from 0, lowest score first."},
	{Name: "zrevrank", Arity: -3, Flags: Fast, Keys: oneKey(Read), member: 2, read: zrevrank,
		Syntax: "key member [WITHSCORE]", Summary: "Returns a member's rank from 0, highest score first."},
	{Name: "zcount", Arity: 4, Flags: Fast, Keys: oneKey(Read), read: countsRange(zset.ByScore),
		Syntax: "key min max", Summary: "Counts the members in a range of scores."},
	{Name: "zlexcount", Arity: 4, Flags: Fast, Keys: oneKey(Read), read: countsRange(zset.ByLex),
		Syntax: "key min max", Summary: "Counts the members in a range of names."},
	{Name: "zrandmember", Arity: -2, Keys: oneKey(Read), read: zrandmember,
		Syntax: "key [count [WITHSCORES]]", Summary: "Returns members at random."},
	{Name: "zscan", Arity: -3, Keys: oneKey(Read), read: zscan,
		Syntax: "key " + scanSyntax, Summary: "Walks the members and their scores, a few in each call."},

	{Name: "zrange", Arity: -4, Keys: oneKey(Read), read: rangeForm{open: true}.read,
		Syntax: "key" + rangeSyntax + " [WITHSCORES]", Summary: "Returns the members in a range of ranks, scores or names."},
	{Name: "zrevrange", Arity: -4, Keys: oneKey(Read), read: rangeForm{reverse: true}.read,
		Syntax: "key start stop [WITHSCORES]", Summary: "Returns the members in a range of ranks, highest score first."},
	{Name: "zrangebyscore", Arity: -4, Keys: oneKey(Read), read: rangeForm{by: zset.ByScore}.read,
		Syntax: "key min max [WITHSCORES]" + limitSyntax, Summary: "Returns the members in a range of scores."},
	{Name: "zrevrangebyscore", Arity: -4, Keys: oneKey(Read), read: rangeForm{by: zset.ByScore, reverse: true}.read,
		Syntax: "key max min [WITHSCORES]" + limitSyntax, Summary: "Returns the members in a range of scores, highest first."},
	{Name: "zrangebylex", Arity: -4, Keys: oneKey(Read), read: rangeForm{by: zset.ByLex}.read,
		Syntax: "key min max" + limitSyntax, Summary: "Returns the members in a range of names."},
	{Name: "zrevrangebylex", Arity: -4, Keys: oneKey(Read), read: rangeForm{by: zset.ByLex, reverse: true}.read,
		Syntax: "key max min" + limitSyntax, Summary: "Returns the members in a range of names, last first."},
	{Name: "zrangestore", Arity: -5, Flags: Grows, Keys: []KeySpec{keyAt(1, Written), keyAt(2, Read)}, write: writes(parseZRangeStore, func(c *Context, o *op.ZRangeStore) { c.Out.Int(o.Stored) }),
		Syntax: "destination source" + rangeSyntax, Summary: "Stores a range as a new sorted set."},

	{Name: "zpopmin", Arity: -2, ACL: acl.Fast, Keys: oneKey(Read | Written), write: writes(parseZPop(lowest), replyZPop),
		Syntax: "key [count]", Summary: "Removes and returns the members with the lowest scores."},
	{Name: "zpopmax", Arity: -2, ACL: acl.Fast, Keys: oneKey(Read | Written), write: writes(parseZPop(highest), replyZPop),
		Syntax: "key [count]", Summary: "Removes and returns the members with the highest scores."},
	{Name: "zmpop", Arity: -4, Keys: countedKeys(1, Read|Written), write: writes(parseZMPop, replyZMPop),
		Syntax: mpopSyntax, Summary: "Pops from the first of several sorted sets that has members."},
	{Name: "bzpopmin", Arity: -3, Flags: Fast, Keys: waitedKeys, write: blocks(parseBZPop(lowest), replyBZPop),
		Syntax: "key... timeout", Summary: "Pops the member with the lowest score, or waits for one."},
	{Name: "bzpopmax", Arity: -3, Flags: Fast, Keys: waitedKeys, write: blocks(parseBZPop(highest), replyBZPop),
		Syntax: "key... timeout", Summary: "Pops the member with the highest score, or waits for one."},
	{Name: "bzmpop", Arity: -5, Keys: countedKeys(2, Read|Written), write: blocks(parseBZMPop, replyBZMPop),
		Syntax: "timeout " + mpopSyntax, Summary: "Pops from the first of several sorted sets that has members, or waits for one."},

	{Name: "zunion", Arity: -3, Keys: countedKeys(1, Read), read: combines(zset.Union),
		Syntax: combineSyntax + " [WITHSCORES]", Summary: "Returns the union of sorted sets."},
	{Name: "zinter", Arity: -3, Keys: countedKeys(1, Read), read: combines(zset.Intersection),
		Syntax: combineSyntax + " [WITHSCORES]", Summary: "Returns the intersection of sorted sets."},
	{Name: "zdiff", Arity: -3, Keys: countedKeys(1, Read), read: combines(zset.Difference),
		Syntax: "numkeys key... [WITHSCORES]", Summary: "Returns the members of a sorted set that the others lack."},
	{Name: "zintercard", Arity: -3, Keys: countedKeys(1, Read), read: zintercard,
		Syntax: "numkeys key... [LIMIT limit]", Summary: "Counts the intersection of sorted sets."},
	{Name: "zunionstore", Arity: -4, Flags: Grows, Keys: storeKeys, write: storesCombination(zset.Union),
		Syntax: "destination " + combineSyntax, Summary: "Stores the union of sorted sets."},
	{Name: "zinterstore", Arity: -4, Flags: Grows, Keys: storeKeys, write: storesCombination(zset.Intersection),
		Syntax: "destination " + combineSyntax, Summary: "Stores the intersection of sorted sets."},
	{Name: "zdiffstore", Arity: -4, Flags: Grows, Keys: storeKeys, write: storesCombination(zset.Difference),
		Syntax: "destination numkeys key...", Summary: "Stores the members of a sorted set that the others lack."},
}
