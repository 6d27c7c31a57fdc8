package persist_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/persist"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestABackupIsOfOneInstantAndRestoresOnlyWhole(t *testing.T) {
	db := engine.New()
	likes := db.SortedSet("likes")
	_, err := likes.Increment("ann", 1)
	must(t, err)
	var file bytes.Buffer
	must(t, persist.Backup(db, writerFunc(func(p []byte) (int, error) {
		_, err := likes.Increment("ann", 1)
		must(t, err)
		return file.Write(p)
	})))
	if err := persist.Backup(db, writerFunc(func([]byte) (int, error) { return 0, io.ErrShortWrite })); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a backup to a writer that fails: %v", err)
	}
	must(t, db.Close())
	if err := persist.Backup(db, io.Discard); !errors.Is(err, engine.ErrClosed) {
		t.Errorf("a backup of a closed DB: %v", err)
	}

	dir, whole := t.TempDir(), file.Bytes()
	for _, size := range []int{0, 5, len(whole) / 2, len(whole) - 1} {
		if err := persist.Restore(dir, bytes.NewReader(whole[:size])); !errors.Is(err, engine.ErrDamaged) {
			t.Errorf("restoring %d of %d bytes: %v", size, len(whole), err)
		}
	}
	must(t, persist.Restore(dir, bytes.NewReader(whole)))
	if persist.Restore(dir, bytes.NewReader(whole)) == nil {
		t.Error("a directory with data was overwritten")
	}
	db, err = persist.Open(dir)
	must(t, err)
	if score, _, err := db.SortedSet("likes").Score("ann"); score != 1 || err != nil {
		t.Errorf("the restored score is %v (%v), want 1", score, err)
	}
	must(t, db.Close())
}
