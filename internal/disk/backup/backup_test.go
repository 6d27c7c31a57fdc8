package backup

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

func backupOf(t testing.TB, size int) (stream, file []byte) {
	stream = make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(stream)
	var out bytes.Buffer
	if err := Write(&out, func(w io.Writer) error { _, err := w.Write(stream); return err }); err != nil {
		t.Fatal(err)
	}
	return stream, out.Bytes()
}

func read(file []byte) ([]byte, error) {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func TestRoundTrip(t *testing.T) {
	for _, size := range []int{0, 1, maxChunk, 2*maxChunk + 1} {
		want, file := backupOf(t, size)
		if got, err := read(file); err != nil || !bytes.Equal(got, want) {
			t.Errorf("size %d: got %d bytes, %v", size, len(got), err)
		}
	}
}

func TestDamage(t *testing.T) {
	_, small := backupOf(t, 100)
	_, large := backupOf(t, 2*maxChunk)
	bad := [][]byte{
		append(bytes.Clone(small), 0),
		slices.Delete(large, format.Size(), format.Size()+maxChunk+2*wordSize),
	}
	for i := range small {
		flipped := bytes.Clone(small)
		flipped[i] ^= 0x40
		bad = append(bad, flipped, small[:i])
	}
	for i, file := range bad {
		if _, err := read(file); !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	_, file := backupOf(f, 20)
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		stream, err := read(file)
		if len(stream) > len(file) || err != nil && !errors.Is(err, fault.ErrDamaged) && !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("got %d bytes, %v", len(stream), err)
		}
	})
}
