package table

import (
	"cmp"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// Check returns an error if an index or a count does not agree with the rows.
// A nil Table is in order.
func (t *Table) Check() error {
	if t == nil {
		return nil
	}
	return cmp.Or(t.rows.Check(), t.checkIndex(All), t.checkIndex(ByTeam), t.checkTexts())
}

func (t *Table) checkIndex(x Index) error {
	list := &t.lists[x]
	err := list.Check(t.owner(x), func(r Row) skiplist.Place { return t.place(x, r) })
	if err != nil {
		return err
	}
	listed := 0
	for r := range Row(t.Size()) {
		p := t.place(x, r)
		belongs := !t.Hidden(r) && (x == All || t.layout.inTeam(t.rows.Words(r)))
		if belongs != (p != skiplist.Nowhere) {
			return fmt.Errorf("table: index %d is wrong about whether it holds %q", x, t.Name(r))
		}
		if !belongs {
			continue
		}
		listed++
		prev, hasPrev := list.Prev(p)
		startsRank := t.layout.Dense > 0 && (!hasPrev || !t.sameGroup(x, prev, r))
		if list.Marked(p) != startsRank {
			return fmt.Errorf("table: index %d is wrong about whether %q starts a dense rank", x, t.Name(r))
		}
	}
	if listed != list.Len() {
		return fmt.Errorf("table: index %d has %d entries for %d rows", x, list.Len(), listed)
	}
	return nil
}

func (t *Table) checkTexts() error {
	size := 0
	for r := range Row(t.texts.Len()) {
		for _, text := range t.texts.Item(r) {
			size += len(text)
		}
	}
	if size != t.textBytes {
		return fmt.Errorf("table: its texts take %d bytes, but it counts %d", size, t.textBytes)
	}
	return nil
}
