package zset

import "github.com/tiebreakdb/tiebreak/internal/rows/dict"

// A builder makes a large set from the bottom up, out of entries in their order.
type builder struct {
	set  *indexed
	rows dict.Loader
}

func newBuilder() *builder {
	x := newIndexed()
	return &builder{x, x.rows.Loader()}
}

func (b *builder) append(member []byte, score float64) dict.ID {
	id := b.rows.Append(member)
	// The place is about as wide as the real one will be, which spares widening its page.
	b.set.rows.Store(id, []int64{wordScore: wordOf(score), wordPlace: 2 * int64(id)})
	return id
}

// finish returns the set, and whether its members were distinct.
func (b *builder) finish() (*indexed, bool) {
	x := b.set
	x.prefix = choosePrefix(&x.rows)
	list := x.list.Load()
	for id := range x.rows.IDs {
		x.Placed(id, list.Append(x.Key(id), id, false))
	}
	list.Finish()
	return x, b.rows.Finish()
}

// Slice returns a new Set of the entries of r at positions from up to but excluding to.
func Slice(r Reader, from, to int) *Set {
	// Only a Set is sure to list its entries in a Set's order.
	if _, inOrder := r.(*Set); !inOrder || to-from <= packedMembers {
		slice := New()
		for entry := range Entries(r, from, to) {
			slice.Put(entry.Member, entry.Score.Float())
		}
		return slice
	}
	b := newBuilder()
	for entry := range Entries(r, from, to) {
		b.append(entry.Member, entry.Score.Float())
	}
	large, _ := b.finish() // a Set's members are distinct
	return &Set{large: large}
}
