package local

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
)

// A crash is a directory as some failure left it, and what it must hold.
type crash struct {
	at    string
	image crashfs.Image
	least map[sequence]int
}

// crashes returns what a kill and some power cuts would leave now. A kill must
// keep what was acknowledged, and a power cut what was promised to be synced.
func crashes(t *testing.T, fs *crashfs.FS, dir, at string, random *rand.Rand, acknowledged, synced map[sequence]int) []crash {
	image, err := crashfs.ReadImage(dir)
	all := []crash{{"a kill " + at, image, acknowledged}}
	for _, chance := range []float64{0, 0.5, 0.8} {
		image, cutErr := fs.PowerCut(random, chance)
		all, err = append(all, crash{fmt.Sprintf("a power cut (%v) %s", chance, at), image, synced}), errors.Join(err, cutErr)
	}
	if err != nil {
		t.Error(err)
	}
	return all
}

// verify recovers from a crash in dir, and checks that each history is a prefix
// that is long enough. It then writes on, and checks that a second crash brings
// back just that.
func (c crash) verify(t *testing.T, dir string) error {
	image := c.image
	lengths := map[sequence]int{}
	for round := range 2 {
		must(t, image.Place(dir))
		n, err := tryOpen(dir, newFS(t, dir))
		if err != nil {
			return fmt.Errorf("%s: %w", c.at, err)
		}
		for h, least := range c.least {
			length, lengthErr := h.length(n.db)
			switch {
			case length < least:
				lengthErr = fmt.Errorf("%s: %d transactions were acknowledged, and %d are left", h, least, length)
			case round > 0 && length != lengths[h]:
				lengthErr = fmt.Errorf("%s: %d transactions before a second crash, and %d after", h, lengths[h], length)
			}
			err, lengths[h] = errors.Join(err, lengthErr, h.write(n.db, length)), length+1
		}
		if strings.Contains(n.messages.String(), "damaged") {
			err = errors.Join(err, errors.New(n.messages.String()))
		}
		image = n.powerCut(t)
		n.kill()
		if err != nil {
			return fmt.Errorf("%s: %w", c.at, err)
		}
	}
	return nil
}

func verifyAll(t *testing.T, all []crash) (failures []error) {
	dir := filepath.Join(t.TempDir(), "data")
	for i, c := range all {
		same := func(other crash) bool {
			return maps.Equal(c.least, other.least) && maps.EqualFunc(c.image, other.image, bytes.Equal)
		}
		if slices.ContainsFunc(all[:i], same) {
			continue
		}
		if err := c.verify(t, dir); err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}

func report(t *testing.T, all []crash) {
	t.Helper()
	if failures := verifyAll(t, all); len(failures) > 0 {
		t.Errorf("%d recoveries failed; the first after %v", len(failures), failures[0])
	}
	t.Logf("%d crashes", len(all))
}

// crashThroughWorkload returns the crashes before every call of a directory's
// life: its making, writes, snapshots with writes at each of their steps, a
// clean stop, and a start.
func crashThroughWorkload(t *testing.T, changes ...func(*Options)) (all []crash) {
	dir := t.TempDir()
	fs, random := newFS(t, dir), rand.New(rand.NewPCG(1, 2))
	var n *node
	var acknowledged, synced int
	var saving bool
	write := func(count int) {
		for range count {
			if err := solo.write(n.db, acknowledged); err != nil {
				t.Error(err)
			}
			acknowledged++
			if n.options.SyncAlways {
				synced = acknowledged
			}
		}
	}
	record := func(at string) {
		all = append(all, crashes(t, fs, dir, at, random, map[sequence]int{solo: acknowledged}, map[sequence]int{solo: synced})...)
	}
	fs.Before(func(call crashfs.Call) error {
		record(fmt.Sprintf("before %s %s", call.Kind, call.Name))
		if saving && (isSnapshot(call.Name) || call.Kind == crashfs.SyncDir || call.Kind == crashfs.Truncate) {
			write(1)
		}
		return nil
	})

	for _, saves := range []int{2, 1} {
		var err error
		n, err = tryOpen(dir, fs, changes...)
		must(t, err)
		for range saves {
			write(2)
			must(t, n.Flush())
			synced = acknowledged
			write(3)
			saving = true
			must(t, n.Save())
			saving = false
		}
		write(2)
		must(t, n.db.Close())
		synced = acknowledged
		record("after Close")
	}
	return all
}

func TestCrashAtEveryCall(t *testing.T) {
	t.Run("always", func(t *testing.T) { report(t, crashThroughWorkload(t)) })
	t.Run("everysec", func(t *testing.T) { report(t, crashThroughWorkload(t, everySecond)) })
}

// forgetful skips the syncs of some files, or of the directory.
type forgetful struct {
	vfs.FS
	skips func(name string) bool
}

type unsynced struct{ vfs.File }

func (unsynced) Sync() error { return nil }

func (fs forgetful) Create(path string) (vfs.File, error) {
	file, err := fs.FS.Create(path)
	if fs.skips(filepath.Base(path)) {
		file = unsynced{file}
	}
	return file, err
}

type unsyncedDir struct{ vfs.Dir }

func (unsyncedDir) Sync() error { return nil }

func (fs forgetful) OpenDir(path string) (vfs.Dir, error) {
	dir, err := fs.FS.OpenDir(path)
	if fs.skips(".") {
		dir = unsyncedDir{dir}
	}
	return dir, err
}

func TestCrashTestNoticesAMissingSync(t *testing.T) {
	for name, skips := range map[string]func(string) bool{
		"log": isSegment, "snapshot": isSnapshot, "directory": func(name string) bool { return name == "." },
	} {
		all := crashThroughWorkload(t, func(o *Options) { o.FS = forgetful{o.FS, skips} })
		if len(verifyAll(t, all[len(all)-40:])) == 0 {
			t.Errorf("every recovery passed with the %s never synced", name)
		}
	}
}

// A start that cuts off a hole, and the records behind it in two segments, can
// itself be cut short.
func TestCrashDuringRecovery(t *testing.T) {
	n := start(t, everySecond)
	n.extend(t, 3)
	must(t, n.Flush())
	n.extend(t, 6)
	oldSegment := n.gate(t, func(call crashfs.Call) bool { return logSync(call) && call.Name == "log-0000000000.wal" })
	must(t, n.SaveInBackground())
	<-oldSegment.reached
	n.extend(t, 6)

	var all []crash
	random, least := rand.New(rand.NewPCG(3, 4)), map[sequence]int{solo: 3}
	for range 4 {
		torn, err := n.fs.PowerCut(random, 0.8)
		must(t, err)
		dir := place(t, torn)
		fs := newFS(t, dir)
		fs.Before(func(call crashfs.Call) error {
			all = append(all, crashes(t, fs, dir, fmt.Sprintf("in recovery, before %s %s", call.Kind, call.Name), random, least, least)...)
			return nil
		})
		recovered, err := tryOpen(dir, fs)
		must(t, err)
		fs.Before(nil)
		recovered.kill()
	}
	report(t, all)
}

func TestPowerCutsUnderConcurrentWriters(t *testing.T) {
	n := start(t, func(o *Options) { o.SaveAfter = 16 << 10 })
	acknowledged := map[sequence]*atomic.Int64{}
	for _, h := range []sequence{"a", "b", "c", "d", "e", "f"} {
		acknowledged[h] = new(atomic.Int64)
	}
	var mu sync.Mutex
	var all []crash
	random := rand.New(rand.NewPCG(5, 6))
	n.fs.Before(func(call crashfs.Call) error {
		mu.Lock()
		defer mu.Unlock()
		if random.IntN(4) > 0 {
			return nil
		}
		least := map[sequence]int{}
		for h, count := range acknowledged {
			least[h] = int(count.Load())
		}
		image, err := n.fs.PowerCut(random, random.Float64())
		all = append(all, crash{fmt.Sprintf("a power cut before %s %s", call.Kind, call.Name), image, least})
		return err
	})
	var writers sync.WaitGroup
	for h, count := range acknowledged {
		writers.Go(func() {
			for i := range 40 {
				if err := h.write(n.db, i); err != nil {
					t.Error(err)
				}
				count.Add(1)
			}
		})
	}
	writers.Wait()
	must(t, n.db.Close())
	report(t, all)
}
