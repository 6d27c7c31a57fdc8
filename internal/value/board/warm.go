package board

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// Parts returns the rows and the index of the open period of the nth kind, or
// nil, for prefetching.
func (b *Board) Parts(kind int) (*dict.Dict, *skiplist.List) {
	if t := b.series[kind].members; t != nil {
		return t.Parts()
	}
	return nil, nil
}

// Destination guesses the key that a row will have in its index after a write.
// old is the row's words, or nil. It needs the lock that a write needs.
func (b *Board) Destination(w *Write, old []int64) (key uint64, ok bool) {
	edits, err := b.resolve(w.Updates)
	if err != nil {
		return 0, false
	}
	return b.destination(w.Member, edits, old), true
}

// ScoreDestination is Destination for a pair of ZADD.
func (b *Board) ScoreDestination(p zset.Pair, flags zset.Flags, old []int64) (key uint64, ok bool) {
	verb, _, _ := translate(flags) // a guess may be wrong
	e, err := (*Scores)(b).editOf(verb, p)
	if err != nil {
		return 0, false
	}
	return b.destination(p.Member, append(b.scratch.edits[:0], e), old), true
}

func (b *Board) destination(member []byte, edits []edit, old []int64) uint64 {
	words := b.scratch.plans[0].member.words
	if copy(words, old) == 0 {
		for i := range words {
			words[i] = number.Unset
		}
	}
	for i := range edits {
		edits[i].apply(words)
	}
	words[b.members.Arrival] = b.arrivals
	return b.members.Key(words, member)
}
