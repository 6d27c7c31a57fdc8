package zset

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// Check returns an error if the Set is out of order, or a count in it is wrong.
func (s *Set) Check() error {
	if s.large != nil {
		return s.large.check()
	}
	return s.small.check()
}

func (x *indexed) check() error {
	if x.rows.Len() != x.list.Len() {
		return fmt.Errorf("sorted set: %d of %d members are in the index", x.list.Len(), x.rows.Len())
	}
	return cmp.Or(x.rows.Check(), x.list.Check(x, func(id dict.ID) (uint64, skiplist.Place) {
		return keyOf(x.score(id).Float()), x.place(id)
	}))
}

func (p *packed) check() error {
	var last Entry
	at := p.first()
	for ; at.offset < len(p.data); at = p.next(at) {
		if at.position > 0 && cmp.Or(cmp.Compare(last.Score.Float(), at.Score.Float()), bytes.Compare(last.Member, at.Member)) >= 0 {
			return fmt.Errorf("sorted set: %q is out of order", at.Member)
		}
		last = at.Entry
	}
	if at.position != p.n {
		return fmt.Errorf("sorted set: it has %d members, but counts %d", at.position, p.n)
	}
	return nil
}
