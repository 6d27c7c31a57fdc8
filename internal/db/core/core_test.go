package core_test

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A tape is a Log that keeps its records in memory, until it is made to fail.
type tape struct {
	db      *core.DB
	now     atomic.Int64
	failed  atomic.Bool
	mu      sync.Mutex
	records [][]byte
}

func newTape(t *testing.T) *tape { return newTapeWith(t, state.BuildPolicy{}) }

func newTapeWith(t *testing.T, builds state.BuildPolicy) *tape {
	l := new(tape)
	l.db = core.New(core.Options{Clock: func() time.Time { return time.UnixMilli(l.now.Load()) }, Builds: builds})
	l.db.Start(l)
	t.Cleanup(func() { _ = l.db.Close() })
	return l
}

func (l *tape) Commit(_ context.Context, b *core.Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Writable(); err != nil {
		return err
	}
	l.records = append(l.records, b.AppendRecord(nil))
	l.db.Apply(b)
	return nil
}

func (l *tape) Writable() error {
	if l.failed.Load() {
		return fault.ErrReadOnly
	}
	return nil
}

func (*tape) Confirm(context.Context) error { return nil }
func (*tape) Close() error                  { return nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, s *core.Snapshot) []byte {
	t.Helper()
	defer s.Release()
	var data bytes.Buffer
	must(t, s.Save(&data))
	return data.Bytes()
}

func increment(key string) *op.ZAdd {
	return &op.ZAdd{Key: []byte(key), Pairs: []zset.Pair{{Member: []byte("m"), Score: 1}}, Flags: zset.Increment}
}

// expireAt is an operation of these tests alone, which no replay could decode.
type expireAt struct {
	op.Delete
	at int64
}

func (o *expireAt) Apply(space *state.Space) error {
	key := space.Find(o.Keys[0])
	key.SetExpiry(o.at)
	return nil
}

func exists(t *testing.T, db *core.DB, name string) (found bool) {
	t.Helper()
	must(t, db.Read(0, func(space *state.Space) error {
		key := space.Find([]byte(name))
		found = key.Exists()
		return nil
	}))
	return found
}

func TestReplayReachesTheSameState(t *testing.T) {
	l := newTape(t)
	var watch state.Watch
	must(t, l.db.Read(0, func(space *state.Space) error {
		watch = space.Watch([]byte("a"))
		return nil
	}))
	for i, key := range []string{"a", "b"} {
		l.now.Store(int64(1000 - i)) // the clock steps back
		b := core.Batch{Steps: []core.Step{{}, {Op: increment(key)}, {Space: 3, Op: increment(key)}}, Watches: []state.Watch{watch}}
		must(t, l.db.Do(&b))
		if b.Aborted != (key == "b") || b.Time != 1000 {
			t.Errorf("the write to %s has time %d, aborted: %v", key, b.Time, b.Aborted)
		}
	}

	if !bytes.Equal(saved(t, l.replay(t).Snapshot()), saved(t, l.db.Snapshot())) {
		t.Error("the replica differs")
	}
}

func TestTimeMovesOnlyByRecords(t *testing.T) {
	l := newTape(t)
	must(t, l.db.Write(0, increment("a")))
	must(t, l.db.Write(0, &expireAt{op.Delete{Keys: [][]byte{[]byte("a")}}, 500}))

	l.failed.Store(true)
	l.now.Store(500)
	if err := l.db.Write(0, increment("b")); !errors.Is(err, fault.ErrReadOnly) || exists(t, l.db, "b") {
		t.Errorf("a write that was not logged returned %v, or shows", err)
	}
	if !exists(t, l.db, "a") {
		t.Error("a key expired with no record of the time")
	}
	l.failed.Store(false)
	if exists(t, l.db, "a") {
		t.Error("a read saw a key after its time")
	}
}

func TestSnapshotIsOfOneInstantAndRestoresWholeOrNotAtAll(t *testing.T) {
	db := newTape(t).db
	must(t, db.Write(0, increment("a")))
	want, snapshot := saved(t, db.Snapshot()), db.Snapshot()
	must(t, db.Write(0, increment("a")))
	must(t, db.Write(0, increment("b")))
	if !bytes.Equal(saved(t, snapshot), want) {
		t.Error("later writes show in the snapshot")
	}

	if err := db.Restore(bytes.NewReader(want[:len(want)-1])); !errors.Is(err, fault.ErrDamaged) || !exists(t, db, "b") {
		t.Errorf("restoring a short snapshot returned %v, or changed the data", err)
	}
	must(t, db.Restore(bytes.NewReader(want)))
	if !bytes.Equal(saved(t, db.Snapshot()), want) {
		t.Error("the restored data differs")
	}
}
