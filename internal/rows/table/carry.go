package table

import (
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// worthSharing is the number of rows from which Carry uses a second processor.
const worthSharing = 1 << 14

// Carry returns the Table with which the next period starts: every row of t,
// at zero, and in t's order. t must not change afterwards.
//
// Every client waits for it, so it goes through the rows as they lie in memory,
// never in their order. See BenchmarkPeriods.
func (t *Table) Carry() *Table {
	next := &Table{layout: t.layout, epochs: t.epochs, textBytes: t.textBytes}
	next.lists = [2]skiplist.List{skiplist.New(t.epochs), skiplist.New(t.epochs)}
	var ranks []uint32
	t.both(
		func() { next.rows, next.texts = t.rows.Clone(t.epochs), t.texts.Clone(t.epochs) },
		func() { ranks = t.carryIndex(&next.lists[All]) },
	)
	next.carryRows(ranks)
	return next
}

// both calls two functions, at the same time if t is large.
func (t *Table) both(first, second func()) {
	if t.Size() < worthSharing {
		first()
		second()
		return
	}
	var other sync.WaitGroup
	other.Go(first)
	second()
	other.Wait()
}

// carryIndex builds the next period's index. It returns each row's position
// plus one, or 0 if the row is hidden.
func (t *Table) carryIndex(list *skiplist.List) []uint32 {
	l, loader := t.layout, list.Load()
	blank := make([]int64, l.Width)
	l.carryOver(blank, 0)
	prefix, ranks := l.Leading(All, l.Carry).Key(blank), make([]uint32, t.Size())
	each(t, func(position int, r Row) bool {
		loader.Append(prefix.ThenDistinct(int64(position)).Low(), r, position == 0 && l.Dense > 0)
		ranks[r] = uint32(position + 1)
		return true
	})
	loader.Finish()
	return ranks
}

// carryRows starts the rows at zero.
func (t *Table) carryRows(ranks []uint32) {
	for i, rank := range ranks {
		r, position := Row(i), int64(number.Unset)
		if rank > 0 {
			position = int64(rank - 1)
			t.rows.SetTag(r, uint32(skiplist.Loaded(rank-1)))
		}
		t.layout.carryOver(t.rows.EditWords(r), position)
	}
}
