package table

import (
	"bytes"
	"slices"
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
)

// Len returns the number of rows in an index. Their positions count from 0.
func (t *Rows) Len(x Index) int {
	if t == nil {
		return 0
	}
	in := t.index(x)
	if in.list == nil {
		return len(in.few)
	}
	return in.list.Len()
}

// Ranked reports whether a row is in the index All.
func (t *Rows) Ranked(r Row) bool {
	if t.all.list == nil {
		return slices.Contains(t.all.few, r)
	}
	return t.place(All, r) != skiplist.Nowhere
}

// Position returns where a row is in an index, if it is in it.
func (t *Rows) Position(x Index, r Row) (int, bool) {
	in := t.index(x)
	if in.list == nil {
		position := slices.Index(in.few, r)
		return position, position >= 0
	}
	p := t.place(x, r)
	if p == skiplist.Nowhere {
		return -1, false
	}
	return in.list.Position(p), true
}

// At returns the row at a position.
func (t *Rows) At(x Index, position int) Row {
	in := t.index(x)
	if in.list == nil {
		return in.few[position]
	}
	return in.list.At(position)
}

// Fill fills dst with the rows from a position on. There must be that many.
func (t *Rows) Fill(x Index, dst []Row, position int) {
	if in := t.index(x); in.list == nil {
		copy(dst, in.few[position:])
	} else {
		in.list.Fill(dst, position)
	}
}

// inOrder yields the rows of the index All with their positions.
func (t *Rows) inOrder(yield func(position int, r Row) bool) {
	var buf [128]Row
	for from, n := 0, t.Len(All); from < n; from += len(buf) {
		chunk := buf[:min(len(buf), n-from)]
		t.Fill(All, chunk, from)
		for i, r := range chunk {
			if !yield(from+i, r) {
				return
			}
		}
	}
}

// DenseRanks returns the number of dense ranks up to and including a position.
func (t *Rows) DenseRanks(x Index, position int) int {
	in := t.index(x)
	if in.list != nil {
		return in.list.Marks(position)
	}
	var room Words
	ranks := 1
	for i := range position {
		if !t.sharesDenseRank(x, in.few[i+1], t.Words(in.few[i], &room)) {
			ranks++
		}
	}
	return ranks
}

// Stamp returns a value that stays equal for as long as the first
// skiplist.StampRows rows of the index All do. Rows that are few have none.
func (t *Rows) Stamp() (skiplist.Stamp, bool) {
	if t == nil || t.all.list == nil {
		return skiplist.Stamp{}, false
	}
	return t.all.list.Stamp(skiplist.Head), true
}

// A Probe is a point in an index.
type Probe struct {
	Words []int64
	// Terms is how many terms to compare, after the group's word if the index has
	// one. With Whole, all are, and the ties too, for which Name may be needed.
	Terms int
	Name  []byte
	// After puts the point behind the rows that equal it, not ahead of them.
	After bool
}

// Whole is the Probe.Terms that compares all that orders rows.
const Whole = -1

// Seek returns the number of rows of an index that are ahead of a point.
func (t *Table) Seek(x Index, p Probe) int {
	if t.Rows == nil {
		return 0
	}
	in := t.index(x)
	if in.list == nil {
		return sort.Search(len(in.few), func(i int) bool { return !t.ahead(x, in.few[i], &p) })
	}
	return in.list.Seek(t.layout.probeKey(x, &p), func(r Row) bool { return t.ahead(x, r, &p) })
}

func (l *Layout) probeKey(x Index, p *Probe) uint64 {
	var key sortkey.Key
	if p.Terms == Whole {
		key = l.key(x, p.Words, p.Name)
	} else {
		key = l.leading(x, p.Terms).Key(p.Words)
	}
	if p.After {
		return key.High()
	}
	return key.Low()
}

// ahead reports whether a row is ahead of a point.
func (t *Table) ahead(x Index, r Row, p *Probe) bool {
	terms := t.layout.orders[x]
	if p.Terms != Whole {
		terms = t.layout.leading(x, p.Terms)
	}
	var room Words
	order := terms.Compare(t.Words(r, &room), p.Words)
	if order == 0 && p.Terms == Whole && t.layout.Ties == TiesMember {
		var buf dict.NameBuffer
		order = bytes.Compare(t.sortName(r, &buf), p.Name)
	}
	return order < 0 || order == 0 && p.After
}
