package checkpoint

import (
	"errors"
	"io"
	"log/slog"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A fakeStore's snapshots end when the test sends their result.
type fakeStore struct {
	*Saver
	usage   Usage
	failure error
	results chan error
}

// withStore runs a test on a fake clock. The newest snapshot has the given age.
func withStore(t *testing.T, age time.Duration, test func(*testing.T, *fakeStore)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fakeStore{results: make(chan error)}
		f.Saver = NewSaver(Defaults(), Store{
			Usage:      func() Usage { return f.usage },
			Err:        func() error { return f.failure },
			HasUnsaved: func() bool { return f.usage.Unsaved > 0 },
			Save:       func() error { return <-f.results },
		}, time.Now().Add(-age), slog.New(slog.DiscardHandler))
		defer f.Stop()
		defer close(f.results)
		test(t, f)
	})
}

func (f *fakeStore) finish(result error) {
	f.results <- result
	synctest.Wait()
}

func (f *fakeStore) expectDue(t *testing.T, want bool) {
	t.Helper()
	f.SaveIfDue()
	if saving, _ := f.Status(); saving != want {
		t.Fatalf("a snapshot is under way: %v, want %v", saving, want)
	}
}

func TestSnapshotStartsWhenTheLogIsLongOrOld(t *testing.T) {
	const mib = 1 << 20
	for name, c := range map[string]struct {
		usage Usage
		age   time.Duration
		want  bool
	}{
		"at the length":           {Usage{Snapshot: 400 * mib, Log: 900 * mib, Unsaved: 164 * mib}, 0, false},
		"past the length":         {Usage{Snapshot: 400 * mib, Log: 900 * mib, Unsaved: 164*mib + 1}, 0, true},
		"young":                   {Usage{Log: 1, Unsaved: 1}, time.Hour - 1, false},
		"old":                     {Usage{Log: 1, Unsaved: 1}, time.Hour, true},
		"old, with all saved":     {Usage{Log: 1}, time.Hour, true}, // the log may hold an erased name
		"old, from another node":  {Usage{CutOff: true}, time.Hour, true},
		"old, with no log at all": {Usage{Snapshot: mib}, 24 * time.Hour, false},
	} {
		t.Run(name, func(t *testing.T) {
			withStore(t, c.age, func(t *testing.T, f *fakeStore) {
				f.usage = c.usage
				f.expectDue(t, c.want)
			})
		})
	}
}

func TestSnapshotFromTheFutureDelaysTheNextByAnHourAtMost(t *testing.T) {
	withStore(t, -1000*time.Hour, func(t *testing.T, f *fakeStore) {
		f.usage.Log = 1
		time.Sleep(time.Hour)
		f.expectDue(t, true)
	})
}

func TestFailedSnapshotIsTriedAgainAfterAPause(t *testing.T) {
	withStore(t, time.Hour, func(t *testing.T, f *fakeStore) {
		f.usage.Log = 1
		f.expectDue(t, true)
		f.finish(io.ErrShortWrite)
		if _, err := f.Status(); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("got %v", err)
		}
		time.Sleep(9 * time.Second)
		f.expectDue(t, false)
		time.Sleep(time.Second)
		f.expectDue(t, true)
		f.finish(nil)
		f.expectDue(t, false)
		if _, err := f.Status(); err != nil {
			t.Errorf("got %v", err)
		}
	})
}

func TestSaveDoesNotShareASnapshotThatBeganEarlier(t *testing.T) {
	withStore(t, 0, func(t *testing.T, f *fakeStore) {
		if first, second := f.SaveInBackground(), f.SaveInBackground(); first != nil || !errors.Is(second, core.ErrSaving) {
			t.Fatalf("got %v and %v", first, second)
		}
		saved := make(chan error)
		go func() { saved <- f.Save() }()
		synctest.Wait()
		f.finish(nil)
		f.finish(io.ErrShortWrite)
		if err := <-saved; !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("got %v, want the second snapshot's error", err)
		}
	})
}

func TestStopTakesOneSnapshotAtMost(t *testing.T) {
	for _, c := range []struct{ unsavedAtFirst, unsavedAtLast, want int64 }{{0, 0, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}} {
		withStore(t, 0, func(t *testing.T, f *fakeStore) {
			var snapshots int64
			f.store.Save = func() error { snapshots++; return nil }
			f.usage.Unsaved = c.unsavedAtFirst
			err := f.SaveLast()
			f.Stop()
			f.usage.Unsaved = c.unsavedAtLast
			if err = errors.Join(err, f.SaveLast()); err != nil || snapshots != c.want {
				t.Errorf("%+v: got %d snapshots, %v", c, snapshots, err)
			}
		})
	}
}

func TestWritesWaitOnlyWhileTheyOutrunASnapshot(t *testing.T) {
	withStore(t, 0, func(t *testing.T, f *fakeStore) {
		f.usage = Usage{Snapshot: 100, Log: 101 + 512<<20}
		if f.Backlog() != nil {
			t.Error("writes wait though no snapshot is under way")
		}
		if err := f.SaveInBackground(); err != nil {
			t.Fatal(err)
		}
		backlog := f.Backlog()
		f.usage.Log--
		if backlog == nil || f.Backlog() != nil {
			t.Fatal("writes must wait just past the allowance")
		}
		f.finish(io.ErrShortWrite)
		<-backlog // also a failure lets them go
	})
}

func TestNoSnapshotStartsAfterAFailureOrAStop(t *testing.T) {
	withStore(t, time.Hour, func(t *testing.T, f *fakeStore) {
		f.usage.Log = 1
		expectRefusal := func(want error) {
			f.expectDue(t, false)
			if a, b := f.Save(), f.SaveInBackground(); !errors.Is(a, want) || !errors.Is(b, want) {
				t.Errorf("got %v and %v, want %v", a, b, want)
			}
		}
		f.failure = fault.ErrReadOnly
		expectRefusal(fault.ErrReadOnly)
		f.failure = nil
		f.Stop()
		expectRefusal(fault.ErrClosed)
	})
}

func TestSnapshotRestsOnlyWhenItSharesTheOnlyProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	withStore(t, 0, func(t *testing.T, f *fakeStore) {
		rest := func(processors int) time.Duration {
			runtime.GOMAXPROCS(processors)
			w, began := f.Pace(io.Discard), time.Now()
			for range 10 {
				time.Sleep(workTurn / 2)
				_, _ = w.Write(nil)
			}
			return time.Since(began) - 5*workTurn
		}
		if one, two := rest(1), rest(2); one != 5*restTurn || two != 0 {
			t.Errorf("it rested for %v on one processor, and for %v on two", one, two)
		}
		f.Stop()
		if got := rest(1); got != 0 {
			t.Errorf("it rested for %v during a stop", got)
		}
	})
}
