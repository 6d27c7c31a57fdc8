package crashfs

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
)

func TestOnlySyncedChangesAreSafe(t *testing.T) {
	dir := t.TempDir()
	fs, err := New(dir)
	if err != nil {
		t.Fatal(err)
	}
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	file, err := fs.Create(a)
	if err != nil {
		t.Fatal(err)
	}
	write := func(text string) func() error {
		return func() error { _, err := file.WriteAt([]byte(text), 0); return err }
	}
	syncDir := func() error { return vfs.SyncDir(fs, dir) }
	failSync := func() error {
		fs.Before(func(Call) error { return errors.New("injected") })
		defer fs.Before(nil)
		if file.Sync() == nil {
			return errors.New("the sync did not fail")
		}
		return nil
	}
	holds := func(name, text string) Image { return Image{name: []byte(text)} }

	for i, step := range []struct {
		do          func() error
		worst, best Image
	}{
		{write("one"), Image{}, holds("a", "one")},
		{syncDir, holds("a", ""), holds("a", "one")},
		{file.Sync, holds("a", "one"), holds("a", "one")},
		{write("two"), holds("a", "one"), holds("a", "two")},
		{failSync, holds("a", "one"), holds("a", "one")},
		{file.Sync, holds("a", "one"), holds("a", "one")},
		{write("two"), holds("a", "one"), holds("a", "two")},
		{file.Sync, holds("a", "two"), holds("a", "two")},
		{file.Close, holds("a", "two"), holds("a", "two")},
		{func() error { return fs.Rename(a, b) }, holds("a", "two"), holds("b", "two")},
		{syncDir, holds("b", "two"), holds("b", "two")},
		{func() error { return fs.Remove(b) }, holds("b", "two"), Image{}},
	} {
		if err := step.do(); err != nil {
			t.Fatalf("step %d: %v", i, err)
		}
		for chance, want := range []Image{step.worst, step.best} {
			got, err := fs.PowerCut(rand.New(rand.NewPCG(1, 1)), float64(chance))
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("step %d, chance %d: got %q, %v; want %q", i, chance, got, err, want)
			}
		}
	}
}
