package state

import (
	"cmp"
	"strings"

	"github.com/huandu/skiplist"
)

// deadlines is a set of keys in the order of their times. The zero value is
// empty.
type deadlines struct{ list *skiplist.SkipList }

type deadline struct {
	at  int64
	key string
}

// byTime is our own order, since the list's built-in one goes through floats.
var byTime = skiplist.GreaterThanFunc(func(lhs, rhs any) int {
	a, b := lhs.(deadline), rhs.(deadline)
	if a.at != b.at {
		return cmp.Compare(a.at, b.at)
	}
	return strings.Compare(a.key, b.key)
})

// move changes a key's time. Never stands for not being in the set.
func (d *deadlines) move(key []byte, from, to int64) {
	if from == to {
		return
	}
	name := string(key)
	if from != Never {
		d.list.Remove(deadline{from, name})
	}
	if to != Never {
		if d.list == nil {
			d.list = skiplist.New(byTime)
		}
		d.list.Set(deadline{to, name}, nil)
	}
}

func (d *deadlines) len() int {
	if d.list == nil {
		return 0
	}
	return d.list.Len()
}

func (d *deadlines) first() deadline {
	if d.len() == 0 {
		return deadline{at: Never}
	}
	return d.list.Front().Key().(deadline)
}

func (d *deadlines) next() int64 { return d.first().at }

// due returns the earliest key, if its time has come.
func (d *deadlines) due(now int64) (key string, ok bool) {
	first := d.first()
	return first.key, first.at <= now
}
