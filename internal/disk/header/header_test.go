package header_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

var format = header.Format{Name: "test file", Magic: "TESTFILE", Version: wire.Newest, Fields: 2}

func TestRoundTrip(t *testing.T) {
	var a, b uint64
	if err := format.Parse(format.Append([]byte("x"), 7, 1<<63)[1:], &a, &b); err != nil || a != 7 || b != 1<<63 {
		t.Errorf("got %d, %d, %v", a, b, err)
	}
}

func TestEveryFlipAndCutIsDamage(t *testing.T) {
	good := format.Append(nil, 7, 8)
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1
		for _, bad := range [][]byte{flipped, good[:i], format.Append(nil, 7)} {
			if err := format.Parse(bad, new(uint64), new(uint64)); !errors.Is(err, fault.ErrDamaged) {
				t.Errorf("%x: got %v", bad, err)
			}
		}
	}
}

func TestLaterVersionIsNoDamage(t *testing.T) {
	later := format
	later.Version++
	err := format.Parse(later.Append(nil, 1, 2, 3), new(uint64), new(uint64))
	const want = "the test file has format version 3 and this program reads versions 1 to 2: use the release that wrote it, or a later one"
	if !errors.Is(err, fault.ErrInvalid) || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
