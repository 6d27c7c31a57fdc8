package dict

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// cellSizes has names at the edges of each form, with the bytes of their cells.
var cellSizes = map[string]int{
	"":                                     1,
	"123456789":                            10,
	"0000000001":                           6,
	"00000000010":                          7,
	"000000000100":                         7,
	"76561198000000001":                    10,
	"507f1f77bcf86cd799439011":             13,
	"507F1F77BCF86CD799439011":             13,
	"507f1f77bcf86cd79943901F":             25,
	"507f1f77bcf86cd79943901g":             25,
	"-123456789012":                        14,
	"123e4567-e89b-12d3-a456-426614174000": 17,
	"123e4567-e89b-12d3-a456-426614174001": 17,
	"123E4567-E89B-12D3-A456-426614174000": 17,
	"00000000-0000-0000-0000-000000000000": 17,
	"123e4567e89b12d3a456426614174000":     17,
	"123e4567-E89B-12d3-a456-426614174000": 1 + refBytes,
	"123e4567-e89b-12d3-a456-42661417400-": 1 + refBytes,
	"123e4567-e89b-12d3-a4564-26614174000": 1 + refBytes,
	strings.Repeat("f", maxHexDigits):      21,
	strings.Repeat("f", maxHexDigits+1):    1 + refBytes,
}

func TestCellSizes(t *testing.T) {
	d := NewPacking(new(paged.Epochs), 0)
	for name, want := range cellSizes {
		if got := len(d.cell(d.Add([]byte(name))).trimmed()); got != want {
			t.Errorf("%q takes %d bytes, want %d", name, got, want)
		}
	}
}

func FuzzNamesComeBackAndKeepTheirOrder(f *testing.F) {
	for name := range cellSizes {
		f.Add([]byte(name))
	}
	f.Fuzz(func(t *testing.T, name []byte) {
		d := NewPacking(new(paged.Epochs), 0)
		id := d.Add(name)
		for other := range cellSizes {
			otherID, _ := d.Ensure([]byte(other))
			if got, want := d.CompareNames(id, otherID), bytes.Compare(name, []byte(other)); got != want {
				t.Errorf("%q compares with %q as %d, want %d", name, other, got, want)
			}
		}
		if got := d.Name(id, nil); !bytes.Equal(got, name) {
			t.Errorf("%q comes back as %q", name, got)
		}
	})
}
