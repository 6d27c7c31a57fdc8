package table

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
)

func TestSorterAgreesWithInsert(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 12 {
		// A Float term fills the key, so that rows with equal keys are common.
		kind := []sortkey.Kind{sortkey.Exact, sortkey.Float}[i%2]
		layout := NewLayout(Shape{Fields: 2, Terms: sortkey.Order{{Kind: kind, Desc: true}}, Ties: Ties(i % 3), Dense: i / 2 % 2, Groups: []Group{{Word: 1}}})
		epochs, rows := new(paged.Epochs), []int{10, 500, 3000}[i/4]
		inserted := Table{Rows: NewNamed(layout, epochs)}
		sorted := Table{Rows: NewNamed(layout, epochs)}
		if i%4 < 2 {
			sorted = Table{Rows: NewNumbered(layout, epochs), Roster: NewRoster(epochs, 1)}
		}
		sorter := sorted.NewSorter(rows)
		for _, arrival := range random.Perm(rows) {
			m := Named([]byte("member " + strconv.Itoa(arrival)))
			words, ranked := []int64{random.Int64N(200) - 100, random.Int64N(9) - 4, int64(arrival)}, random.IntN(10) > 0
			inserted.Insert(&m, words, ranked)
			sorter.Add(&m, words, ranked)
		}
		sorter.Finish(i%5 == 0)
		if err := sorted.Check(); err != nil {
			t.Fatalf("table %d: %v", i, err)
		}
		for x := range layout.indexes() {
			names := func(t *Table) (names []string) {
				for position := range t.Len(x) {
					names = append(names, string(t.Name(t.At(x, position), nil)))
				}
				return names
			}
			if sorted.Size() != rows || !slices.Equal(names(&sorted), names(&inserted)) {
				t.Errorf("table %d: index %d differs", i, x)
			}
		}
	}
}
