package dict

import (
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A few rows can have high IDs, where the others were removed in the order of a scan.
func TestFewEntriesWithHighIDs(t *testing.T) {
	x := hashIndex{epochs: new(paged.Epochs)}
	var entries []entry
	for n := range 3000 {
		e := entry{HashOf(name(n)), ID(n) * 997}
		entries = append(entries, e)
		x.insert(e)
	}
	for i, e := range entries {
		seg := x.segment(e.hash)
		id, next, ok := seg.next(e.hash, int(e.hash))
		for ok && id != e.id {
			id, next, ok = seg.next(e.hash, next)
		}
		if !ok {
			t.Fatalf("entry %d is lost", i)
		}
		x.remove(e)
	}
	if err := x.check(0); err != nil {
		t.Error(err)
	}
}
