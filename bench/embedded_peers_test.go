package bench

import (
	"cmp"
	"sort"
	"strings"

	"github.com/huandu/skiplist"
	"github.com/tidwall/btree"
)

// The leaderboards that a Go programmer would build on an ordered container and
// a map. They take no lock and a write finds no rank, while the engine does both.

type peerRow struct {
	terms   [3]int
	arrival int
	member  string
}

func comparePeerRows(x, y *peerRow) int {
	switch {
	case x.terms[0] != y.terms[0]:
		return cmp.Compare(y.terms[0], x.terms[0])
	case x.terms[1] != y.terms[1]:
		return cmp.Compare(x.terms[1], y.terms[1])
	case x.terms[2] != y.terms[2]:
		return cmp.Compare(x.terms[2], y.terms[2])
	}
	return cmp.Compare(x.arrival, y.arrival)
}

type skiplistBoard struct {
	list     *skiplist.SkipList
	elements map[string]*skiplist.Element
	writes   int
}

// skiplistOrder gives the list the first term as a score, which it keeps in its
// nodes and compares before it calls Compare.
type skiplistOrder struct{}

func (skiplistOrder) Compare(x, y any) int { return comparePeerRows(x.(*peerRow), y.(*peerRow)) }

func (skiplistOrder) CalcScore(key any) float64 { return -float64(key.(*peerRow).terms[0]) }

func newSkiplistBoard() *skiplistBoard {
	return &skiplistBoard{list: skiplist.New(skiplistOrder{}), elements: map[string]*skiplist.Element{}}
}

func (s *skiplistBoard) write(writes []peerRow) {
	for _, w := range writes {
		var row *peerRow
		if element, ok := s.elements[w.member]; ok {
			row = element.Key().(*peerRow)
			s.list.RemoveElement(element)
		} else {
			row = &peerRow{member: strings.Clone(w.member)}
		}
		s.writes++
		row.terms, row.arrival = w.terms, s.writes
		s.elements[row.member] = s.list.Set(row, nil)
	}
}

func (s *skiplistBoard) top(n int) (names []string) {
	for element := s.list.Front(); len(names) < n; element = element.Next() {
		names = append(names, element.Key().(*peerRow).member)
	}
	return names
}

// A btreeBoard keeps rows by value, so that comparing stays within a node.
type btreeBoard struct {
	tree   *btree.BTreeG[peerRow]
	rows   map[string]peerRow
	writes int
}

func newBtreeBoard() *btreeBoard {
	less := func(x, y peerRow) bool { return comparePeerRows(&x, &y) < 0 }
	return &btreeBoard{tree: btree.NewBTreeGOptions(less, btree.Options{NoLocks: true}), rows: map[string]peerRow{}}
}

func (t *btreeBoard) write(writes []peerRow) {
	for _, w := range writes {
		row, ok := t.rows[w.member]
		if ok {
			t.tree.Delete(row)
		} else {
			row.member = strings.Clone(w.member)
		}
		t.writes++
		row.terms, row.arrival = w.terms, t.writes
		t.tree.Set(row)
		t.rows[row.member] = row
	}
}

func (t *btreeBoard) top(n int) (names []string) {
	for i := range n {
		row, _ := t.tree.GetAt(i)
		names = append(names, row.member)
	}
	return names
}

// rank searches by position, since the tree does not tell where an item is.
func (t *btreeBoard) rank(member string) int {
	row := t.rows[member]
	return 1 + sort.Search(t.tree.Len(), func(i int) bool {
		other, _ := t.tree.GetAt(i)
		return comparePeerRows(&other, &row) >= 0
	})
}
