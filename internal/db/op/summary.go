package op

import (
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A Summary is how a listing of the log shows an operation. Commands that share
// an operation may share its name. What no client sends is named in parentheses.
type Summary struct {
	Command string
	// Keys are all that the operation reads or writes, since it waits for only their
	// builds. With none, it may use any.
	Keys [][]byte
}

func summary(command string, keys ...[]byte) Summary { return Summary{command, keys} }

// choose returns the first name if a condition holds, and else the second.
func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// Summary implements Op.
func (*SetClock) Summary() Summary { return summary("LB.CLOCK") }

// Summary implements Op.
func (*LearnZone) Summary() Summary { return summary("(new time zone rules)") }

// Summary implements Op.
func (o *CreateBoard) Summary() Summary { return summary("LB.CREATE", o.Key) }

// Summary implements Op.
func (o *WriteRow) Summary() Summary { return summary("LB.WRITE", o.Key) }

// Summary implements Op.
func (*Erase) Summary() Summary { return summary("LB.ERASE") }

// Summary implements Op.
func (o *Delete) Summary() Summary { return summary("DEL", o.Keys...) }

// Summary implements Op.
func (o *Rename) Summary() Summary { return summary("RENAME", o.From, o.To) }

// Summary implements Op.
func (o *Copy) Summary() Summary { return summary("COPY", o.From, o.To) }

// Summary implements Op.
func (o *RestoreBoard) Summary() Summary { return summary("LB.RESTORE", o.Key, o.Hash) }

// Summary implements Op.
func (o *Flush) Summary() Summary { return summary(choose(o.All, "FLUSHALL", "FLUSHDB")) }

// Summary implements Op.
func (o *Expire) Summary() Summary {
	return summary(choose(o.Expiry.Base == NoExpiry, "PERSIST", "EXPIRE"), o.Key)
}

// Summary implements Op.
func (o *ZAdd) Summary() Summary {
	return summary(choose(o.Flags&zset.Increment != 0, "ZINCRBY", "ZADD"), o.Key)
}

// Summary implements Op.
func (o *ZRem) Summary() Summary { return summary("ZREM", o.Key) }

// Summary implements Op.
func (o *ZPop) Summary() Summary { return summary(choose(o.Highest, "ZPOPMAX", "ZPOPMIN"), o.Keys...) }

// Summary implements Op.
func (o *ZRangeStore) Summary() Summary { return summary("ZRANGESTORE", o.To, o.From) }

// Summary implements Op.
func (o *HSet) Summary() Summary { return summary("HSET", o.Key) }

// Summary implements Op.
func (o *HDel) Summary() Summary { return summary("HDEL", o.Key) }

// Summary implements Op.
func (o *HIncr) Summary() Summary { return summary("HINCRBY", o.Key) }

// Summary implements Op.
func (o *HIncrFloat) Summary() Summary { return summary("HINCRBYFLOAT", o.Key) }

// Summary implements Op.
func (o *SAdd) Summary() Summary { return summary("SADD", o.Key) }

// Summary implements Op.
func (o *SRem) Summary() Summary { return summary("SREM", o.Key) }

// Summary implements Op.
func (o *Set) Summary() Summary { return summary("SET", o.Key) }

// Summary implements Op.
func (o *GetDel) Summary() Summary { return summary("GETDEL", o.Key) }

// Summary implements Op.
func (o *GetEx) Summary() Summary { return summary("GETEX", o.Key) }

// Summary implements Op.
func (o *Move) Summary() Summary { return summary("MOVE", o.Key) }

// Summary implements Op.
func (o *Incr) Summary() Summary { return summary("INCRBY", o.Key) }

// Summary implements Op.
func (o *EditMembers) Summary() Summary {
	names := [...]string{DeleteRows: "LB.DEL", Hide: "LB.HIDE", Show: "LB.SHOW", Join: "LB.JOIN", Leave: "LB.LEAVE"}
	return summary(names[o.Edit], o.Key)
}

// Summary implements Op.
func (o *ZRemRange) Summary() Summary {
	names := [...]string{zset.ByRank: "ZREMRANGEBYRANK", zset.ByScore: "ZREMRANGEBYSCORE", zset.ByLex: "ZREMRANGEBYLEX"}
	return summary(names[o.Query.By], o.Key)
}

// Summary implements Op.
func (o *ZCombine) Summary() Summary {
	names := [...]string{zset.Union: "ZUNIONSTORE", zset.Intersection: "ZINTERSTORE", zset.Difference: "ZDIFFSTORE"}
	return summary(names[o.Formula.Operator], append([][]byte{o.To}, o.Formula.Keys...)...)
}

// Summary implements Op.
func (o *MSet) Summary() Summary {
	s := summary("MSET")
	for i := 0; i < len(o.Pairs); i += 2 {
		s.Keys = append(s.Keys, o.Pairs[i])
	}
	return s
}
