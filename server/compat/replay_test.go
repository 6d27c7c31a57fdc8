package compat_test

import (
	"bytes"
	"context"
	"sync"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A recorder is a log that keeps its records in memory.
type recorder struct {
	db      *core.DB
	mu      sync.Mutex
	records [][]byte
}

func (r *recorder) Commit(_ context.Context, b *core.Batch) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.records = append(r.records, b.AppendRecord(nil))
	r.db.Apply(b)
	return nil
}

func (*recorder) Confirm(context.Context) error { return nil }
func (*recorder) Writable() error               { return nil }
func (*recorder) Close() error                  { return nil }

// cut returns a snapshot, and the records since the cut before.
func (r *recorder) cut() (*core.Snapshot, [][]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	records := r.records
	r.records = nil
	return r.db.Snapshot(), records
}

func save(t *testing.T, snapshot *core.Snapshot) []byte {
	t.Helper()
	defer snapshot.Release()
	var out bytes.Buffer
	if err := snapshot.Save(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// TestSnapshotAndLogGiveTheSameData restores a snapshot that was held open
// while random commands ran, replays their records, and expects the next
// snapshot to the byte. So it fails for an argument that an operation does not
// encode, a write that depends on chance, and one that reaches frozen data.
func TestSnapshotAndLogGiveTheSameData(t *testing.T) {
	log := &recorder{db: core.New(core.Options{})}
	if err := log.db.RaiseLevel(); err != nil {
		t.Fatal(err)
	}
	log.db.Start(log)
	t.Cleanup(func() { _ = log.db.Close() })
	c := servertest.Serve(t, (*engine.DB)(log.db), server.Options{}).Dial()
	g := newGenerator(7)
	for round := range 60 {
		before, _ := log.cut()
		for range 200 {
			c.Do(g.commandOrScript()...)
			if g.IntN(3) == 0 {
				c.Do("EXEC")
			}
		}
		after, records := log.cut()

		replica := core.New(core.Options{})
		if err := replica.Restore(bytes.NewReader(save(t, before))); err != nil {
			t.Fatal(err)
		}
		for _, record := range records {
			batch, err := core.DecodeRecord(record)
			if err != nil {
				t.Fatal(err)
			}
			replica.Apply(batch)
		}
		if !bytes.Equal(save(t, replica.Snapshot()), save(t, after)) {
			t.Fatalf("round %d: the replica's data differs after %d records", round, len(records))
		}
	}
}
