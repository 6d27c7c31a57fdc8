package op_test

import (
	"errors"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

func TestEachResultChangesTheChecksumAsItAlwaysHas(t *testing.T) {
	var all state.Checksum
	for _, o := range []op.Op{
		&op.WriteRow{Result: board.Change{Rank: 3}}, &op.WriteRow{Result: board.Change{Changed: true}}, &op.EditMembers{Count: 2},
		&op.ZAdd{Result: zset.Added{New: 1}}, &op.ZAdd{Result: zset.Added{Changed: 1}},
		&op.ZAdd{Result: zset.Added{Applied: true, Score: number.FloatValue(0.5)}},
		&op.ZRem{Removed: 2}, &op.ZPop{Removed: 1},
		&op.HSet{Added: 2}, &op.HDel{Removed: 2}, &op.HIncr{Sum: -7}, &op.HIncrFloat{Sum: []byte("0.3")},
		&op.SAdd{Added: 2}, &op.SRem{Removed: 2},
		&op.Set{Applied: true}, &op.Set{Existed: true}, &op.GetDel{Existed: true}, &op.Incr{Sum: -1},
		&op.Delete{Deleted: 2}, &op.Expire{Applied: true}, &op.Rename{Applied: true},
	} {
		done, failed := op.WithOutcome(0, o, nil), op.WithOutcome(0, o, errors.New("one wording"))
		if done == op.WithOutcome(0, op.New(o.Kind()), nil) || done == failed {
			t.Errorf("%T%+[1]v has the checksum of another outcome", o)
		}
		if failed != op.WithOutcome(0, op.New(o.Kind()), errors.New("another")) {
			t.Errorf("the checksum of a failed %T depends on its old results, or on the error's words", o)
		}
		all = op.WithOutcome(all, o, nil)
	}
	if want := state.Checksum(0x5dac74e329f7a2f3); all != want {
		t.Errorf("the checksum is %#x, and nodes of earlier releases come to %#x", all, want)
	}
}

// A leader applies its handlers' own types, which embed the Op that a follower applies.
func TestTypeThatEmbedsAnOpHasItsOutcome(t *testing.T) {
	embedding := &struct{ op.Incr }{op.Incr{Sum: 7}}
	if op.WithOutcome(0, embedding, nil) != op.WithOutcome(0, &embedding.Incr, nil) {
		t.Error("the checksums differ")
	}
}
