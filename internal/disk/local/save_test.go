package local

import (
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

func (n *node) expectFiles(t *testing.T, want ...string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(n.image(t))); !slices.Equal(got, want) {
		t.Fatalf("the directory holds %v, want %v", got, want)
	}
}

func TestTwoSnapshotsAndTheirLogAreKept(t *testing.T) {
	n := startFrom(t, crashfs.Image{"notes.txt": nil})
	n.expectFiles(t, "CONTROL", "log-0000000000.wal", "notes.txt")
	for range 3 {
		n.extend(t, 2)
		must(t, n.Save())
	}
	kept := []string{"CONTROL", "log-0000000002.wal", "log-0000000003.wal", "notes.txt", "snapshot-0000000002.db", "snapshot-0000000003.db"}
	n.expectFiles(t, kept...)
	n.saver.Wait()
	must(t, n.db.Close()) // with nothing new to save
	n.expectFiles(t, kept...)

	before, after := n.Status(), startFrom(t, n.image(t)).Status()
	if before.LogBytes != after.LogBytes || before.SnapshotBytes != after.SnapshotBytes ||
		before.LastSave.UnixMilli() != after.LastSave.UnixMilli() {
		t.Errorf("the status was %+v, and is %+v after a restart", before, after)
	}
}

func TestWritesGoOnDuringASnapshot(t *testing.T) {
	n := start(t)
	n.extend(t, 3)
	snapshot := n.gate(t, snapshotSync)
	must(t, n.SaveInBackground())
	<-snapshot.reached
	n.extend(t, 4)
	if err := n.SaveInBackground(); !errors.Is(err, core.ErrSaving) || !n.Status().Saving {
		t.Errorf("got %v and %+v", err, n.Status())
	}
	snapshot.open()
	n.saver.Wait()
	if status := n.Status(); status.Saving || status.Unsaved != 4 || status.SaveErr != nil {
		t.Errorf("got %+v", status)
	}
	startFrom(t, n.powerCut(t)).expect(t, 7)
}

func TestFailedSnapshotStopsNoWrite(t *testing.T) {
	n := start(t, func(o *Options) { o.SaveAfter, o.RetryAfter = 1, time.Hour })
	var attempts atomic.Int32
	n.fs.Before(func(call crashfs.Call) error {
		if !snapshotSync(call) {
			return nil
		}
		attempts.Add(1)
		return syscall.ENOSPC
	})
	for range 5 {
		n.extend(t, 1)
		n.saver.Wait()
	}
	if status := n.Status(); !errors.Is(status.SaveErr, syscall.ENOSPC) || status.WriteErr != nil || attempts.Load() != 1 {
		t.Errorf("got %+v after %d attempts", status, attempts.Load())
	}
	n.expectFiles(t, "CONTROL", "log-0000000000.wal", "log-0000000001.wal")

	n.fs.Before(nil)
	must(t, n.Save())
	if status := n.Status(); status.SaveErr != nil || status.Unsaved != 0 {
		t.Errorf("got %+v", status)
	}
}

func TestDirectoryStaysBounded(t *testing.T) {
	const (
		allowance = 64 << 10
		slack     = 16 << 10 // one record, and the files' headers
	)
	n := start(t, everySecond, func(o *Options) { o.SaveAfter, o.Allowance = allowance/8, allowance })
	var peak atomic.Int64
	n.fs.Before(func(call crashfs.Call) error {
		if call.Kind != crashfs.Remove {
			return nil
		}
		image, err := crashfs.ReadImage(n.path)
		var size int64
		for _, content := range image {
			size += int64(len(content))
		}
		peak.Store(max(peak.Load(), size))
		return err
	})
	write := &op.ZAdd{Key: []byte("k"), Pairs: make([]zset.Pair, 8)}
	for i := range 1500 {
		for j := range write.Pairs {
			write.Pairs[j] = zset.Pair{Member: solo.member((i*8 + j) % 200), Score: float64(i)}
		}
		must(t, n.db.Write(0, write))
	}
	must(t, n.db.Close())
	if bound := 4*n.Status().SnapshotBytes + allowance + slack; peak.Load() == 0 || peak.Load() > bound {
		t.Errorf("the directory reached %d bytes; the bound is %d", peak.Load(), bound)
	}
}

func TestWritesThatOutrunASnapshotWait(t *testing.T) {
	n := start(t, func(o *Options) { o.Allowance = 1 })
	snapshot := n.gate(t, snapshotSync)
	must(t, n.SaveInBackground())
	<-snapshot.reached
	n.extend(t, 1)
	written := make(chan error)
	go func() { written <- solo.write(n.db, 1) }()
	select {
	case <-written:
		t.Fatal("the write did not wait")
	case <-time.After(50 * time.Millisecond):
	}
	n.expect(t, 1)
	snapshot.open()
	must(t, <-written)
}

func TestIdleDirectoryShedsItsLog(t *testing.T) {
	n := start(t, func(o *Options) { o.Tick, o.SaveEvery = time.Millisecond, time.Millisecond })
	n.extend(t, 1)
	eventually(t, "the log is empty", func() bool { return n.Status().LogBytes == 0 })
	time.Sleep(20 * time.Millisecond) // and then it rests
	n.expectFiles(t, "CONTROL", "log-0000000001.wal", "log-0000000002.wal", "snapshot-0000000001.db", "snapshot-0000000002.db")
}
