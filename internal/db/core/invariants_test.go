//go:build invariants

package core

import (
	"errors"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

type brokenIndex struct{ state.String }

func (brokenIndex) Check() error { return errors.New("the index is broken") }

func TestABatchPanicsOnABrokenIndex(t *testing.T) {
	db := New(Options{})
	key := db.state.Space(0).Find([]byte("scores"))
	key.Put(state.String("sound"))
	db.Apply(new(Batch))

	key.Put(brokenIndex{})
	defer func() {
		if recover() == nil {
			t.Error("the broken index went unnoticed")
		}
	}()
	db.Apply(new(Batch))
}
