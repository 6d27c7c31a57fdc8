package op

import "github.com/tiebreakdb/tiebreak/internal/db/state"

// Hint names the row that o is about to change, so that a batch can prefetch it.
// It is zero for an Op that is not worth it.
func Hint(o Op) state.Hint {
	if o, ok := o.(rowWrite); ok {
		key, member := o.firstRow()
		return state.Hint{Key: key, Member: member, Ranked: true}
	}
	return state.Hint{}
}

// A rowWrite is an Op that changes rows that it names. A type that embeds such
// an Op is one too.
type rowWrite interface {
	// firstRow returns a nil member if there is no row to prefetch.
	firstRow() (key, member []byte)
}

func (o *WriteRow) firstRow() (key, member []byte) { return o.Key, o.Member }

func (o *ZAdd) firstRow() (key, member []byte) {
	if len(o.Pairs) == 0 {
		return nil, nil
	}
	return o.Key, o.Pairs[0].Member
}

func (o *ZRem) firstRow() (key, member []byte) {
	if len(o.Members) == 0 {
		return nil, nil
	}
	return o.Key, o.Members[0]
}

func (o *EditMembers) firstRow() (key, member []byte) {
	if len(o.Members) == 0 || o.Edit != DeleteRows {
		return nil, nil
	}
	return o.Key, o.Members[0]
}
