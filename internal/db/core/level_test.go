package core_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

func (*tape) WhyLevelHeld() string { return "upgrade node b" }

// A laterAdd is a ZAdd with an argument that the first level lacks.
type laterAdd struct{ *op.ZAdd }

func (o laterAdd) Code(c *wire.Codec) {
	o.ZAdd.Code(c)
	c.Need(wire.Level2)
}

type outcomes []error

func (o *outcomes) Observe(_ int, _ *state.Space, err error) { *o = append(*o, err) }

func (l *tape) replay(t *testing.T) *core.DB {
	t.Helper()
	replica := core.New(core.Options{})
	for _, record := range l.records {
		b, err := core.DecodeRecord(record)
		must(t, err)
		replica.Apply(b)
	}
	return replica
}

func TestWriteAboveTheLevelIsRefusedAndNotLogged(t *testing.T) {
	l := newTape(t)
	var got outcomes
	must(t, l.db.Do(&core.Batch{Steps: []core.Step{{Op: laterAdd{increment("a")}}, {Op: increment("b")}}, Observer: &got}))
	if !errors.Is(got[0], fault.ErrConflict) || !strings.HasSuffix(got[0].Error(), ": upgrade node b") || got[1] != nil {
		t.Errorf("got %v", got)
	}
	if err := l.db.Write(0, laterAdd{increment("a")}); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("a single write: got %v", err)
	}
	for _, db := range []*core.DB{l.db, l.replay(t)} {
		if exists(t, db, "a") || !exists(t, db, "b") || db.Level() != wire.Level1 {
			t.Errorf("the data is wrong, or its level: %d", db.Level())
		}
	}

	must(t, l.db.RaiseLevel())
	must(t, l.db.Write(0, laterAdd{increment("a")}))
	restored := core.New(core.Options{})
	must(t, restored.Restore(bytes.NewReader(saved(t, l.db.Snapshot()))))
	for _, db := range []*core.DB{l.db, l.replay(t), restored} {
		if !exists(t, db, "a") || db.Level() != wire.Newest {
			t.Errorf("after the raise, the data is wrong, or its level: %d", db.Level())
		}
	}
}

func TestLateRecordOfAnOlderLevelDoesNotLowerIt(t *testing.T) {
	db := core.NewInMemory(core.Options{})
	defer func() { must(t, db.Close()) }()
	db.Apply(&core.Batch{Level: wire.Level1})
	if db.Level() != wire.Newest {
		t.Errorf("the level is %d", db.Level())
	}
}
