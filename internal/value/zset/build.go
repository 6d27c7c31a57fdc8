package zset

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// A builder makes a large set from the bottom up, out of entries in their order.
type builder struct {
	set  *indexed
	rows dict.Loader
	list skiplist.Loader
}

func newBuilder() *builder {
	x := newIndexed()
	return &builder{x, x.rows.Loader(), x.list.Load()}
}

func (b *builder) append(member []byte, score float64) dict.ID {
	id := b.rows.Append(member)
	place := b.list.Append(keyOf(score), id, false)
	b.set.rows.Store(id, []int64{wordScore: wordOf(score), wordPlace: int64(place)})
	return id
}

// finish returns the Set, and whether its members were distinct.
func (b *builder) finish() (*Set, bool) {
	b.list.Finish()
	return &Set{large: b.set}, b.rows.Finish()
}

// Slice returns a new Set of the members at positions from up to but excluding to.
func (s *Set) Slice(from, to int) *Set {
	if to-from <= packedMembers {
		slice := New()
		for entry := range Entries(s, from, to) {
			slice.Put(entry.Member, entry.Score.Float())
		}
		return slice
	}
	b := newBuilder()
	for entry := range Entries(s, from, to) {
		b.append(entry.Member, entry.Score.Float())
	}
	slice, _ := b.finish() // a Set's members are distinct
	return slice
}
