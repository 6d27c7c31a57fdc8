package wal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

var testID = ID{Dir: 0xfeed, Number: 3}

func framed(payloads ...string) (records []byte) {
	for _, payload := range payloads {
		record := append(make([]byte, HeaderSize), payload...)
		Frame(record)
		records = append(records, record...)
	}
	return records
}

// segmentOf returns a segment whose records count from 1, with the zeros of an
// open one. Each group was synced before the next was written.
func segmentOf(t testing.TB, id ID, groups ...[]string) []byte {
	path := filepath.Join(t.TempDir(), "segment")
	w, err := Create(vfs.OS{}, path, id, wire.Newest)
	if err != nil {
		t.Fatal(err)
	}
	var synced uint64
	for _, payloads := range groups {
		if err := w.Append(framed(payloads...), synced+1, synced); err != nil {
			t.Fatal(err)
		}
		w.Reserve()
		synced += uint64(len(payloads))
	}
	content, err := os.ReadFile(path)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return content
}

func scan(t *testing.T, segment []byte, next uint64) (payloads []string, e Extent) {
	t.Helper()
	e, err := Scan(bytes.NewReader(segment), int64(len(segment)), testID, next, func(r Record) error {
		payloads = append(payloads, string(r.Payload))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return payloads, e
}

func TestRoundTrip(t *testing.T) {
	want := []string{"a", "", strings.Repeat("b", 3*readSize), "c\x00\x00"}
	segment := segmentOf(t, testID, want[:2], want[2:])
	got, extent := scan(t, segment, 1)
	if !slices.Equal(got, want) || extent != (Extent{Next: 5, End: EmptySize() + int64(len(framed(want...)))}) {
		t.Errorf("got %d payloads, %+v", len(got), extent)
	}
	if extent.End == int64(len(segment)) {
		t.Error("no zeros were reserved")
	}
	if id, err := Identify(bytes.NewReader(segment)); id != testID || err != nil {
		t.Errorf("got %v, %v", id, err)
	}
}

func TestScanStopsAtAFlipAndSeesPastIt(t *testing.T) {
	segment := segmentOf(t, testID, []string{"one"}, []string{"two", "three"}, []string{"four"})
	start := int(EmptySize()) + len(framed("one"))
	for i := start; i < start+len(framed("two")); i++ {
		flipped := bytes.Clone(segment)
		flipped[i] ^= 0x10
		got, extent := scan(t, flipped, 1)
		want := Extent{Next: 2, End: int64(start), Tail: int64(len(framed("two", "three", "four"))), Synced: 3}
		if !slices.Equal(got, []string{"one"}) || extent != want {
			t.Fatalf("byte %d: got %q, %+v", i, got, extent)
		}
	}
}

func TestHeaderIsFoundAcrossWindows(t *testing.T) {
	for length := readSize - 2*HeaderSize - 1; length <= readSize-HeaderSize+1; length++ {
		segment := segmentOf(t, testID, []string{strings.Repeat("x", length)}, []string{"y"})
		segment[EmptySize()]++
		if _, extent := scan(t, segment, 1); extent.Synced != 1 {
			t.Fatalf("length %d: got %+v", length, extent)
		}
	}
}

func TestValueCannotPassForARecord(t *testing.T) {
	foreign := segmentOf(t, ID{Dir: 1}, []string{"a", "b"}, []string{"c"})
	segment := segmentOf(t, testID, []string{string(foreign)})
	segment[EmptySize()]++
	if _, extent := scan(t, segment, 1); extent.Synced != 0 || extent.Tail == 0 {
		t.Errorf("got %+v", extent)
	}
}

func TestGap(t *testing.T) {
	segment := segmentOf(t, testID, []string{"one"}, []string{"two"})
	segment = slices.Delete(segment, int(EmptySize()), int(EmptySize())+len(framed("one")))
	if got, extent := scan(t, segment, 1); got != nil || !extent.Gap || extent.Synced != 1 {
		t.Errorf("from 1: got %q, %+v", got, extent)
	}
	if got, extent := scan(t, segment, 0); !slices.Equal(got, []string{"two"}) || extent.Next != 3 {
		t.Errorf("from any: got %q, %+v", got, extent)
	}
}

func FuzzScan(f *testing.F) {
	f.Add(segmentOf(f, testID, []string{"one"}, []string{"two", "three"})[:200], false)
	f.Add(append(make([]byte, EmptySize()), framed("any")...), true)
	f.Fuzz(func(t *testing.T, segment []byte, mend bool) {
		if start := int(EmptySize()); mend && len(segment) >= start+HeaderSize {
			segment = bytes.Clone(segment) // get past the first checksum
			le.PutUint32(segment[start:], testID.checksum(segment[start:]))
		}
		payloads, extent := scan(t, segment, 0)
		if extent.End != EmptySize()+int64(len(framed(payloads...))) || extent.End+extent.Tail > max(int64(len(segment)), EmptySize()) {
			t.Errorf("%d records in %d bytes: %+v", len(payloads), len(segment), extent)
		}
	})
}
