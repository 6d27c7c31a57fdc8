package local

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// saveOneKey writes a state with one key.
func saveOneKey(w io.Writer) error {
	db := core.New(core.Options{})
	db.Apply(&core.Batch{Steps: []core.Step{{Op: &op.ZAdd{Key: []byte("k"), Pairs: []zset.Pair{{Member: []byte("m")}}}}}})
	return db.Snapshot().Save(w)
}

// countKeys returns the number of keys in a directory.
func countKeys(dir string) (keys int, err error) {
	db := core.New(core.Options{})
	options := Defaults()
	options.Logger = quiet
	d, start, err := openDirectory(dir, db, options)
	if err != nil {
		return 0, err
	}
	err = db.Read(0, func(space *state.Space) error { keys = space.Len(); return nil })
	return keys, errors.Join(err, start.Segment.Close(), d.close())
}

func TestCreateIsWholeOrRefused(t *testing.T) {
	dir, scratch := t.TempDir(), filepath.Join(t.TempDir(), "data")
	fs, err := crashfs.New(dir)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	cut := func(chance float64) (files, keys int, err error) {
		image, err := fs.PowerCut(random, chance)
		if err := errors.Join(err, image.Place(scratch)); err != nil {
			t.Fatal(err)
		}
		keys, err = countKeys(scratch)
		return len(image), keys, err
	}
	fs.Before(func(call crashfs.Call) error {
		for _, chance := range []float64{0, 0.5, 1} {
			if files, keys, err := cut(chance); files > 0 && keys != 1 && !errors.Is(err, fault.ErrDamaged) {
				t.Errorf("before %v: opened with %d keys, %v", call, keys, err)
			}
		}
		return nil
	})
	if err := Create(fs, dir, saveOneKey); err != nil {
		t.Fatal(err)
	}
	if _, keys, err := cut(0); keys != 1 || err != nil {
		t.Errorf("at the end: %d keys, %v", keys, err)
	}
}

func TestCreateOverwritesNothingAndCleansUp(t *testing.T) {
	dir := t.TempDir()
	failure := errors.New("no")
	if err := Create(vfs.OS{}, dir, func(io.Writer) error { return failure }); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	if err := Create(vfs.OS{}, dir, saveOneKey); err != nil {
		t.Fatal(err)
	}
	if err := Create(vfs.OS{}, dir, saveOneKey); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("got %v", err)
	}
}

func TestAKilledCreateIsNoDataAndCanBeRepeated(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, snapshotName(1)+snapfile.TempSuffix), []byte("half"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := countKeys(dir); !errors.Is(err, fault.ErrDamaged) {
		t.Errorf("a start: got %v", err)
	}
	if report, err := Load(dir, core.New(core.Options{}), quiet); err != nil || report.Loaded {
		t.Errorf("a salvage: got %+v, %v", report, err)
	}
	if err := Create(vfs.OS{}, dir, saveOneKey); err != nil {
		t.Fatal(err)
	}
	if keys, err := countKeys(dir); keys != 1 || err != nil {
		t.Errorf("got %d keys, %v", keys, err)
	}
}

func TestLaterFormatIsNotCalledDamage(t *testing.T) {
	dir := t.TempDir()
	later := controlFormat.At(wire.Newest + 1)
	if err := os.WriteFile(filepath.Join(dir, controlName), later.Append(nil), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := countKeys(dir); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "or a later one") {
		t.Errorf("got %v", err)
	}
}

func TestLoadMakesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "absent")} {
		if _, err := Load(path, core.New(core.Options{}), quiet); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v", err)
		}
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("got %v, %v", left, err)
	}
}
