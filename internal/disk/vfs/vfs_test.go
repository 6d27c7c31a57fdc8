package vfs_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
)

func TestLockAdmitsOne(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	if err := vfs.MakeDir(dir); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		lock, err := vfs.Lock(dir)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := vfs.Lock(dir); !errors.Is(err, vfs.ErrLocked) {
			t.Errorf("second lock: got %v", err)
		}
		if err := lock.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the lock left %v (%v)", left, err)
	}
}

func TestFailedPublishLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	publish := func(content string, verdict error) error {
		return vfs.Publish(vfs.OS{}, path+".tmp", path, func(f vfs.File) error {
			_, err := f.WriteAt([]byte(content), 0)
			return errors.Join(err, verdict)
		})
	}
	if err := publish("old", nil); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("no")
	if err := publish("new", failure); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	content, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(dir); string(content) != "old" || len(left) != 1 {
		t.Errorf("the file holds %q, and the directory %v", content, left)
	}
}
