package local

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

func (n *node) waiting() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.open == nil {
		return 0
	}
	return len(n.open.batches)
}

func TestWaitingWritersShareOneSync(t *testing.T) {
	n := start(t)
	sync1 := n.gate(t, logSync)
	var writers sync.WaitGroup
	write := func(h sequence) {
		writers.Go(func() {
			if err := h.write(n.db, 0); err != nil {
				t.Error(err)
			}
		})
	}
	write(solo)
	<-sync1.reached
	for i := range 50 {
		write(sequence(fmt.Sprint(i)))
	}
	eventually(t, "all have joined", func() bool { return n.waiting() == 50 })

	n.expect(t, 0) // a read neither waits for the disk nor sees what is not on it
	sync1.open()
	writers.Wait()
	n.expect(t, 1)
	if status := n.Status(); status.Syncs != 2 || status.Unsaved != 51 {
		t.Errorf("got %+v, want 51 records in 2 syncs", status)
	}
}

func TestEverySecondSyncsByItself(t *testing.T) {
	n := start(t, everySecond, func(o *Options) { o.Tick = time.Millisecond })
	n.extend(t, 5)
	eventually(t, "the log is synced", func() bool { return n.synced.Load() == 5 })
	startFrom(t, n.powerCut(t)).expect(t, 5)
}

func TestEverySecondWritesDoNotWaitForTheSync(t *testing.T) {
	n := start(t, everySecond, func(o *Options) { o.Tick = time.Millisecond })
	slow := n.gate(t, logSync)
	n.extend(t, 1)
	<-slow.reached
	n.extend(t, 4)
	startFrom(t, n.image(t)).expect(t, 5)
}

func TestFailedLogMakesTheDBReadOnly(t *testing.T) {
	for kind, cause := range map[string]error{crashfs.Write: syscall.ENOSPC, crashfs.Sync: syscall.EIO} {
		n := start(t)
		n.extend(t, 3)
		n.fs.Before(func(call crashfs.Call) error {
			if call.Kind == kind {
				return cause
			}
			return nil
		})
		first := solo.write(n.db, 3)
		n.fs.Before(nil) // a disk that seems well again is not trusted
		for _, err := range []error{first, solo.write(n.db, 3), n.Status().WriteErr, n.Save(), n.SaveInBackground()} {
			if !errors.Is(err, fault.ErrReadOnly) || !strings.Contains(err.Error(), cause.Error()) {
				t.Errorf("after a failed %s: got %v", kind, err)
			}
		}
		n.expect(t, 3)
		if !strings.Contains(n.messages.String(), "level=ERROR") {
			t.Errorf("the failed %s was not logged", kind)
		}
		if err := n.db.Close(); !errors.Is(err, fault.ErrReadOnly) {
			t.Errorf("Close: got %v", err)
		}
	}
}

// Each call of a workload fails in turn. Then the process is started again on
// the same machine, whose cache may hold pages that never reached the disk, and
// only then does the power fail.
func TestFailureAtEveryCall(t *testing.T) {
	for victim := 1; ; victim++ {
		n := start(t)
		at, calls := "", 0
		n.fs.Before(func(call crashfs.Call) error {
			calls++
			if calls != victim {
				return nil
			}
			at = fmt.Sprintf("a failed %s of %s (call %d)", call.Kind, call.Name, calls)
			return syscall.EIO
		})
		acknowledged := 0
		for range 3 {
			for range 2 {
				if solo.write(n.db, acknowledged) == nil {
					acknowledged++
				}
			}
			_ = n.Save()
		}
		n.expect(t, acknowledged)
		n.fs.Before(nil)
		if calls < victim {
			t.Logf("%d calls", calls)
			return
		}
		all := []crash{{at, n.powerCut(t), map[sequence]int{solo: acknowledged}}}
		n.kill()

		again, err := tryOpen(n.path, n.fs)
		if err != nil {
			t.Fatalf("%s: %v", at, err)
		}
		again.extend(t, 2)
		all = append(all, crash{at + " and a restart", again.powerCut(t), map[sequence]int{solo: acknowledged + 2}})
		again.kill()
		for _, err := range verifyAll(t, all) {
			t.Error(err)
		}
	}
}

func TestCloseUnderWritersKeepsJustTheAcknowledged(t *testing.T) {
	n := start(t)
	histories := []sequence{"a", "b", "c", "d"}
	acknowledged := make([]int, len(histories))
	var writers sync.WaitGroup
	for i, h := range histories {
		writers.Go(func() {
			for ; ; acknowledged[i]++ {
				if err := h.write(n.db, acknowledged[i]); err != nil {
					if !errors.Is(err, fault.ErrClosed) {
						t.Error(err)
					}
					return
				}
			}
		})
	}
	eventually(t, "some are written", func() bool { return n.synced.Load() > 50 })
	must(t, n.db.Close())
	writers.Wait()

	again := startFrom(t, n.powerCut(t))
	for i, h := range histories {
		if got, err := h.length(again.db); err != nil || got != acknowledged[i] {
			t.Errorf("%s: got %d (%v), want %d", h, got, err, acknowledged[i])
		}
	}
	if unsaved := again.Status().Unsaved; unsaved != 0 {
		t.Errorf("%d records were not in the snapshot", unsaved)
	}
}
