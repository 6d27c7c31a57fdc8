package snapfile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

var manifest = Manifest{Dir: 1, Number: 2, Seq: 3}

// store writes a snapshot of size random bytes, and returns them and its path.
func store(t *testing.T, size int) (stream []byte, path string) {
	stream, path = make([]byte, size), filepath.Join(t.TempDir(), "snapshot")
	_, _ = rand.NewChaCha8([32]byte{}).Read(stream)
	_, err := Write(vfs.OS{}, path, manifest, func(w io.Writer) error {
		for piece := range slices.Chunk(stream, 70_001) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return stream, path
}

func readAll(path string) ([]byte, *Reader, error) {
	r, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	stream, err := io.ReadAll(r)
	return stream, r, errors.Join(err, r.Close())
}

func TestRoundTrip(t *testing.T) {
	const commit = chunksPerCommit * chunkSize
	for _, size := range []int{0, 1, chunkSize, chunkSize + 1, commit, 3*commit + 1} {
		want, path := store(t, size)
		got, r, err := readAll(path)
		if err != nil || !bytes.Equal(got, want) || r.Manifest != manifest {
			t.Fatalf("size %d: got %d bytes, %v", size, len(got), err)
		}
	}
}

// On Windows, bbolt grows the file to the size of its memory map. This test does that for it.
func TestFileEndsAtItsLastPage(t *testing.T) {
	const size = 3 * chunkSize
	path := filepath.Join(t.TempDir(), "snapshot")
	written, err := Write(vfs.OS{}, path, manifest, func(w io.Writer) error {
		if runtime.GOOS != "windows" {
			if err := os.Truncate(path+TempSuffix, 10*size); err != nil {
				return err
			}
		}
		_, err := w.Write(make([]byte, size))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	stream, r, err := readAll(path)
	if err != nil || len(stream) != size || r.Size != written || written > size+12*4096 {
		t.Errorf("a file of %d bytes gave %d bytes, %v", written, len(stream), err)
	}
}

func TestEveryFlipAndCutIsDamage(t *testing.T) {
	_, path := store(t, chunkSize+100)
	good, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(good); {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1
		for _, bad := range [][]byte{flipped, good[:i]} {
			if err := os.WriteFile(path, bad, 0o600); err != nil {
				t.Fatal(err)
			}
			if _, _, err := readAll(path); !errors.Is(err, fault.ErrDamaged) {
				t.Fatalf("byte %d of %d: got %v", i, len(bad), err)
			}
		}
		i++
		if i < len(good)-footerFormat.Size() {
			i = min(i+1023, len(good)-footerFormat.Size())
		}
	}
}

// A file can get its footer after it went wrong, by bad memory or a bug.
func TestBadChunkUnderAGoodFooter(t *testing.T) {
	for name, change := range map[string]func(*bbolt.Tx) error{
		"changed":     func(tx *bbolt.Tx) error { return tx.Bucket(chunksName).Put(chunkKey(1), []byte("12345")) },
		"missing":     func(tx *bbolt.Tx) error { return tx.Bucket(chunksName).Delete(chunkKey(1)) },
		"no manifest": func(tx *bbolt.Tx) error { return tx.DeleteBucket(manifestName) },
	} {
		_, path := store(t, 3*chunkSize)
		db, err := bbolt.Open(path, 0, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(db.Update(change), db.Close()); err != nil {
			t.Fatal(err)
		}
		file, err := vfs.OS{}.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		_, err = appendFooter(path, file, wire.Newest)
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		if _, _, err := readAll(path); !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFileThatShrinksWhileItIsRead(t *testing.T) {
	_, path := store(t, 3*chunkSize)
	r, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	if err := os.Truncate(path, 3*4096); err != nil {
		t.Skip("this system does not truncate a mapped file:", err)
	}
	if _, err := io.ReadAll(r); !errors.Is(err, fault.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
