//go:build invariants

package core

import (
	"strconv"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

func TestABatchPanicsOnABrokenIndex(t *testing.T) {
	db := New(Options{})
	space := db.state.Space(0)
	set := zset.New()
	for i := range 200 {
		set.Put([]byte(strconv.Itoa(i)), 1)
	}
	key := space.Find([]byte("scores"))
	key.Put(set)
	db.Apply(new(Batch))

	rows, _ := set.Parts()
	rows.Add([]byte("stray"))
	defer func() {
		if recover() == nil {
			t.Error("a row outside the index went unnoticed")
		}
	}()
	db.Apply(new(Batch))
}
