package table

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

func checkSparse(t *testing.T, s *sparse, want map[Row]int64) {
	t.Helper()
	if got := slices.Collect(s.all); s.n != len(want) || !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
		t.Fatalf("it has %d rows and counts %d, want %d", len(got), s.n, len(want))
	}
	for r, word := range want {
		_, hasNext := want[r+1]
		if page, i := s.at(r); page.Word(i, 0) != word || !s.contains(r) || s.contains(r+1) != hasNext {
			t.Fatalf("row %d is wrong", r)
		}
	}
}

func TestSparseAgainstAMap(t *testing.T) {
	var (
		s       sparse
		epochs  paged.Epochs
		readers paged.Reader
	)
	defer readers.Release()
	random, model := rand.New(rand.NewPCG(1, 2)), map[Row]int64{}
	for range 4 {
		frozen, then := s, maps.Clone(model)
		epochs.Freeze(&readers, nil)
		for range 3000 {
			// Full pages on both sides of a block's end, and lone rows far apart.
			r := 1<<16 - 300 + random.Uint32N(600)
			if random.IntN(4) == 0 {
				r = random.Uint32N(200) * 5000
			}
			if _, exists := model[r]; !exists {
				s.add(&epochs, r, 1)
			} else if random.IntN(5) == 0 {
				s.remove(&epochs, r)
				delete(model, r)
				continue
			}
			model[r] = random.Int64() >> random.IntN(64)
			page, i := s.edit(&epochs, r)
			page.SetWord(&epochs, i, 0, model[r])
		}
		checkSparse(t, &s, model)
		checkSparse(t, &frozen, then)
		checkSparse(t, new(s.clone(new(paged.Epochs))), model)
	}
	for r := range model {
		s.remove(&epochs, r)
	}
	if got := s.memory(); got != s.blocks.Memory() {
		t.Errorf("with no rows it takes %d bytes, and its directory %d", got, s.blocks.Memory())
	}
}
