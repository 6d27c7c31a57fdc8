package table

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// An indexBuilder builds an index from the bottom up, out of rows that come in order.
type indexBuilder struct {
	table  *Table
	x      Index
	index  *index
	loader skiplist.Loader
	last   Words // of the row before
}

// buildIndex empties an index, and returns a builder for about so many rows. A
// compact index is as Compact leaves it.
func (t *Table) buildIndex(x Index, rows int, compact bool) *indexBuilder {
	b := &indexBuilder{table: t, x: x, index: t.index(x)}
	if rows <= fewRows {
		*b.index = index{few: make([]Row, 0, rows)}
		return b
	}
	*b.index = index{list: new(skiplist.New(t.epochs))}
	if compact {
		b.loader = b.index.list.LoadPacked(t.owner(x))
	} else {
		b.loader = b.index.list.Load()
	}
	return b
}

// add adds a row, which has the given words, behind the others.
func (b *indexBuilder) add(r Row, words []int64) {
	t, list := b.table, b.index.list
	if list == nil {
		b.index.few = append(b.index.few, r)
		t.setPlace(b.x, r, skiplist.Nowhere)
		return
	}
	marked := t.layout.Dense > 0 && (list.Len() == 0 || !t.layout.sameDenseRank(b.x, b.last[:], words))
	copy(b.last[:], words)
	t.setPlace(b.x, r, b.loader.Append(t.key(b.x, r, words), r, marked))
}

func (b *indexBuilder) finish() {
	if b.index.list != nil {
		b.loader.Finish()
	}
}

// rebuild makes an index hold the given rows, which are in order.
func (t *Table) rebuild(x Index, rows []Row) { t.fillIndex(x, rows, false) }

func (t *Table) fillIndex(x Index, rows []Row, compact bool) {
	var room Words
	b := t.buildIndex(x, len(rows), compact)
	for chunk := range slices.Chunk(rows, 32) {
		for _, r := range chunk {
			t.loaded += t.TouchRow(r)
		}
		for _, r := range chunk {
			b.add(r, t.Words(r, &room))
		}
	}
	b.finish()
}

// buildGroups builds the indexes other than All from that one.
func (t *Table) buildGroups(compact bool) {
	for x := All + 1; x < t.layout.indexes(); x++ {
		var room Words
		rows := make([]keyedRow, 0, t.Len(All))
		for _, r := range t.inOrder {
			if words := t.Words(r, &room); t.layout.belongs(x, words) {
				rows = append(rows, keyedRow{uint64(words[t.layout.GroupWord(x)]) ^ 1<<63, r})
				t.countListed(x, words, 1)
			}
		}
		t.fillIndex(x, rowsOf(sortByKey(rows)), compact)
	}
}
