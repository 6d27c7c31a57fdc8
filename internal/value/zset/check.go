package zset

import (
	"bytes"
	"cmp"
	"fmt"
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
	return cmp.Or(x.rows.Check(), x.list.Check(x, x.place))
}

func (p packed) check() error {
	var last cursor
	at := p.first()
	for ; at.offset < len(p); at = p.next(at) {
		if at.position > 0 && cmp.Or(cmp.Compare(last.score, at.score), bytes.Compare(last.member, at.member)) >= 0 {
			return fmt.Errorf("sorted set: %q is out of order", at.member)
		}
		last = at
	}
	if at.position != p.len() {
		return fmt.Errorf("sorted set: it has %d members, but counts %d", at.position, p.len())
	}
	return nil
}
