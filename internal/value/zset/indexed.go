package zset

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// An indexed set has a row for each member, and a list that orders the rows.
type indexed struct {
	rows   dict.Dict
	list   skiplist.List
	prefix []byte // what keys leave out of names; it never changes
	epochs *paged.Epochs
	loaded uint64 // keeps the compiler from dropping a prefetch
}

// The words of a row.
const (
	wordScore = iota
	wordPlace
	rowWords
)

func newIndexed() *indexed {
	epochs := new(paged.Epochs)
	return &indexed{rows: dict.NewPacking(epochs, rowWords), list: skiplist.New(epochs), epochs: epochs}
}

func (x *indexed) clone() *indexed {
	epochs := new(paged.Epochs)
	return &indexed{rows: x.rows.Clone(epochs), list: x.list.Clone(epochs), prefix: x.prefix, epochs: epochs}
}

// Before implements skiplist.Owner.
func (x *indexed) Before(a, b dict.ID) bool {
	if first, second := x.score(a), x.score(b); first != second {
		return first < second
	}
	return x.rows.CompareNames(a, b) < 0
}

// Touch implements skiplist.Owner.
func (x *indexed) Touch(ids skiplist.Candidates) { x.loaded = x.rows.TouchRows(ids[:]) }

// Key implements skiplist.Owner.
func (x *indexed) Key(id dict.ID) uint64 {
	var buf dict.NameBuffer
	return x.key(x.rows.Name(id, &buf), x.score(id))
}

// Placed implements skiplist.Owner.
func (x *indexed) Placed(id dict.ID, at skiplist.Place) { x.rows.SetWord(id, wordPlace, int64(at)) }

func (x *indexed) place(id dict.ID) skiplist.Place { return skiplist.Place(x.rows.Word(id, wordPlace)) }

func (x *indexed) score(id dict.ID) float64 { return scoreOf(x.rows.Word(id, wordScore)) }

// seek counts the members with a lower score, and with that score too if orEqual.
func (x *indexed) seek(score float64, orEqual bool) int {
	key, nameBits := scoreKey(score)
	if orEqual {
		key += 1<<nameBits - 1
	}
	return x.list.Seek(key, func(id dict.ID) bool {
		other := x.score(id)
		return other < score || orEqual && other == score
	})
}

func (x *indexed) appendEntries(dst []Entry, ids ...dict.ID) []Entry {
	dst = slices.Grow(dst, len(ids))[:len(dst)+len(ids)]
	// Filled in place: copying a fresh Entry stalls on its one-byte Type.
	for i, entries := 0, dst[len(dst)-len(ids):]; i < len(ids); i++ {
		e := &entries[i]
		e.SetMember(&x.rows, ids[i])
		e.Score = number.FloatValue(x.score(ids[i]))
	}
	return dst
}

func (x *indexed) appendRange(dst []Entry, from, to int) []Entry {
	var buf [128]dict.ID
	for ; from < to; from += len(buf) {
		ids := buf[:min(len(buf), to-from)]
		x.list.Fill(ids, from)
		x.rows.TouchRows(ids)
		dst = x.appendEntries(dst, ids...)
	}
	return dst
}

func (x *indexed) put(member []byte, score float64) (added, changed bool) {
	id, added := x.rows.Ensure(member)
	var old [rowWords]int64
	x.rows.Load(id, old[:]) // before the write, for which a load from the same row would wait
	word := wordOf(score)
	if !added && old[wordScore] == word {
		return false, false
	}
	x.rows.SetWord(id, wordScore, word)
	if added {
		x.list.Insert(x, x.key(member, score), id)
	} else {
		x.list.Move(x, skiplist.Place(old[wordPlace]), x.key(member, score), id)
	}
	return added, true
}

func (x *indexed) remove(id dict.ID) {
	x.list.Delete(x, x.place(id))
	if x.rows.Remove(id) {
		x.list.Renumber(x.place(id), id)
	}
}
