package op_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A log of the first release holds these operations as refused ones.
func TestOperationsThatTookNoBoardAtTheFirstLevel(t *testing.T) {
	board, other := []byte("board"), []byte("other")
	for _, o := range []op.Op{
		&op.ZPop{Keys: [][]byte{board}, Count: 1},
		&op.ZRemRange{Key: board, Query: zset.Query{By: zset.ByLex}},
		&op.ZRangeStore{To: other, From: board},
		&op.ZRangeStore{To: board, From: other},
		&op.ZCombine{To: other, Formula: zset.Formula{Keys: [][]byte{board}}},
		&op.ZCombine{To: board, Formula: zset.Formula{Keys: [][]byte{other}}},
	} {
		s, create := state.New(), new(op.CreateBoard)
		if err := errors.Join(create.Parse(board, bytes.Fields([]byte("BY n ASC TIES MEMBER"))), create.Apply(s.Space(0))); err != nil {
			t.Fatal(err)
		}
		if err := o.Apply(s.Space(0)); !errors.Is(err, fault.ErrWrongType) {
			t.Errorf("%v at level 1: %v", o.Summary().Command, err)
		}
		s.RaiseLevel(wire.Level2)
		if err := o.Apply(s.Space(0)); err != nil {
			t.Errorf("%v at level 2: %v", o.Summary().Command, err)
		}
	}
}
