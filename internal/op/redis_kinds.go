package op

// The kinds of operation on Redis's types and on keys, from 32 on.
const (
	KindDelete Kind = 32
	KindZAdd   Kind = 33
	KindZRem   Kind = 34
)

func newRedisOp(kind Kind) Op {
	switch kind {
	case KindDelete:
		return new(Delete)
	case KindZAdd:
		return new(ZAdd)
	case KindZRem:
		return new(ZRem)
	}
	return nil
}
