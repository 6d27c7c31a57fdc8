package op

// The kinds of operation on Redis's types and on keys, from 32 on.
const (
	KindDelete      Kind = 32
	KindZAdd        Kind = 33
	KindZRem        Kind = 34
	KindZRemRange   Kind = 35
	KindZPop        Kind = 36
	KindZRangeStore Kind = 37
	KindZCombine    Kind = 38
	KindHSet        Kind = 39
	KindHDel        Kind = 40
	KindHIncr       Kind = 41
	KindHIncrFloat  Kind = 42
	KindSAdd        Kind = 43
	KindSRem        Kind = 44
	KindSet         Kind = 45
	KindMSet        Kind = 46
	KindGetDel      Kind = 47
	KindIncr        Kind = 48
	KindExpire      Kind = 49
	KindRename      Kind = 50
	KindCopy        Kind = 51
	KindFlush       Kind = 52

	KindGetEx Kind = 60
	KindMove  Kind = 61
)

func newRedisOp(kind Kind) Op {
	switch kind {
	case KindDelete:
		return new(Delete)
	case KindZAdd:
		return new(ZAdd)
	case KindZRem:
		return new(ZRem)
	case KindZRemRange:
		return new(ZRemRange)
	case KindZPop:
		return new(ZPop)
	case KindZRangeStore:
		return new(ZRangeStore)
	case KindZCombine:
		return new(ZCombine)
	case KindHSet:
		return new(HSet)
	case KindHDel:
		return new(HDel)
	case KindHIncr:
		return new(HIncr)
	case KindHIncrFloat:
		return new(HIncrFloat)
	case KindSAdd:
		return new(SAdd)
	case KindSRem:
		return new(SRem)
	case KindSet:
		return new(Set)
	case KindMSet:
		return new(MSet)
	case KindGetDel:
		return new(GetDel)
	case KindGetEx:
		return new(GetEx)
	case KindMove:
		return new(Move)
	case KindIncr:
		return new(Incr)
	case KindExpire:
		return new(Expire)
	case KindRename:
		return new(Rename)
	case KindCopy:
		return new(Copy)
	case KindFlush:
		return new(Flush)
	}
	return nil
}
