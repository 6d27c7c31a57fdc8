package zset

import (
	"bytes"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// An indexed set has a row for each member, whose one word is its score and
// whose tag is its place in the list.
type indexed struct {
	rows   dict.Dict
	list   skiplist.List
	epochs *paged.Epochs
}

func newIndexed() *indexed {
	epochs := new(paged.Epochs)
	return &indexed{dict.New(epochs, 1), skiplist.New(epochs), epochs}
}

// Before implements skiplist.Owner.
func (x *indexed) Before(a, b dict.ID) bool { return bytes.Compare(x.rows.Name(a), x.rows.Name(b)) < 0 }

// Placed implements skiplist.Owner.
func (x *indexed) Placed(id dict.ID, at skiplist.Place) { x.rows.SetTag(id, uint32(at)) }

func (x *indexed) place(id dict.ID) skiplist.Place { return skiplist.Place(x.rows.Tag(id)) }

func (x *indexed) score(id dict.ID) number.Value {
	return number.Value{Word: x.rows.Words(id)[0], Type: number.Float}
}

func (x *indexed) entry(id dict.ID) Entry { return Entry{x.rows.Name(id), x.score(id)} }

func (x *indexed) appendRange(dst []Entry, from, to int) []Entry {
	var buf [128]dict.ID
	for ; from < to; from += len(buf) {
		ids := buf[:min(len(buf), to-from)]
		x.list.Fill(ids, from)
		x.rows.TouchRows(ids)
		dst = slices.Grow(dst, len(ids))[:len(dst)+len(ids)]
		// Filled in place: copying a fresh Entry stalls on its one-byte Type.
		for i, entries := 0, dst[len(dst)-len(ids):]; i < len(ids); i++ {
			name, words := x.rows.Row(ids[i])
			entries[i].Member, entries[i].Score = name, number.Value{Word: words[0], Type: number.Float}
		}
	}
	return dst
}

func (x *indexed) put(member []byte, score float64) (added, changed bool) {
	id, added := x.rows.Ensure(member)
	if !added && x.score(id).Float() == score {
		return false, false
	}
	x.rows.EditWords(id)[0] = number.FloatValue(score).Word
	if added {
		x.list.Insert(x, keyOf(score), id)
	} else {
		x.list.Move(x, x.place(id), keyOf(score), id)
	}
	return added, true
}

func (x *indexed) remove(id dict.ID) {
	x.list.Delete(x, x.place(id))
	if x.rows.Remove(id) {
		x.list.Renumber(x.place(id), id)
	}
}
