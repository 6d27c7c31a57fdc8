package table

import (
	"cmp"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// A Sorter fills a new table with rows that come in any order. It sorts them once and
// builds the indexes from the bottom up, which is several times as fast as Insert.
// See BenchmarkAlter.
type Sorter struct {
	table  *Table
	names  dict.Loader
	ranked []keyedRow
}

// A keyedRow is a row with the key by which it is sorted.
type keyedRow struct {
	key uint64
	row Row
}

// NewSorter returns a Sorter for about so many rows. t must be new. Until Finish, it
// takes no call but SetText.
func (t *Table) NewSorter(rows int) *Sorter {
	s := &Sorter{table: t, ranked: make([]keyedRow, 0, rows)}
	if t.named != nil {
		s.names = t.named.Loader()
	}
	return s
}

// Add is Insert. Named Rows do not need m.Hash.
func (s *Sorter) Add(m *Member, words []int64, ranked bool) (r Row) {
	t := s.table
	if t.named != nil {
		r = s.names.Append(m.Name)
		t.setWords(r, words)
		t.countGroups(words, 1)
	} else {
		r = t.Insert(m, words, false)
	}
	if ranked {
		s.ranked = append(s.ranked, keyedRow{t.key(All, r, words), r})
		// A place as high as any makes each page wide enough at once. Finish sets the real one.
		t.setPlace(All, r, skiplist.Loaded(uint32(cap(s.ranked)*5/4)))
	}
	return r
}

// Finish builds the indexes. Compact ones are as Compact leaves them.
func (s *Sorter) Finish(compact bool) {
	t := s.table
	if t.named != nil {
		s.names.Finish()
	}
	sorted := sortByKey(s.ranked)
	rows := rowsOf(sorted)
	for from, to := 0, 1; from < len(rows); from, to = to, to+1 {
		for to < len(rows) && sorted[to].key == sorted[from].key {
			to++
		}
		if to-from > 1 {
			t.sortTies(rows[from:to])
		}
	}
	s.ranked = nil
	if t.layout.Dense > 0 || len(rows) <= fewRows {
		t.fillIndex(All, rows, compact)
	} else { // The keys are all that it takes, so no row has to be read.
		b := t.buildIndex(All, len(rows), compact)
		for i, r := range rows {
			t.setPlace(All, r, b.loader.Append(sorted[i].key, r, false))
		}
		b.finish()
	}
	t.buildGroups(compact)
}

// sortTies sorts rows whose keys are equal.
func (t *Table) sortTies(rows []Row) {
	slices.SortFunc(rows, func(a, b Row) int {
		if t.before(All, a, b) {
			return -1
		}
		return 1
	})
}

// sortByKey returns the rows in the order of their keys, and keeps the order of those
// with equal keys. It overwrites its argument. Many rows are sorted by radix.
func sortByKey(rows []keyedRow) []keyedRow {
	const digitBits, digits = 11, 1 << 11
	if len(rows) < digits {
		slices.SortStableFunc(rows, func(a, b keyedRow) int { return cmp.Compare(a.key, b.key) })
		return rows
	}
	var differing uint64
	for _, r := range rows {
		differing |= r.key ^ rows[0].key
	}
	other := make([]keyedRow, len(rows))
	for shift := 0; shift < 64; shift += digitBits {
		if differing>>shift%digits == 0 {
			continue
		}
		var next [digits]int // where the next row with each digit goes
		for _, r := range rows {
			next[r.key>>shift%digits]++
		}
		start := 0
		for digit, n := range next {
			next[digit], start = start, start+n
		}
		for _, r := range rows {
			digit := r.key >> shift % digits
			other[next[digit]] = r
			next[digit]++
		}
		rows, other = other, rows
	}
	return rows
}

func rowsOf(keyed []keyedRow) []Row {
	rows := make([]Row, len(keyed))
	for i, k := range keyed {
		rows[i] = k.row
	}
	return rows
}
