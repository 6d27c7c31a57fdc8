// Package narrow stores rows of 64-bit words in as few bytes as their values
// need.
//
// Rows lie in Pages, and each Page has its own width for each column. A value
// that does not fit widens only its own Page, so no write takes longer than a
// Page's rows do, and one huge value does not cost the other Pages anything.
// BenchmarkMemory justifies the package.
package narrow

import (
	"math"
	"math/bits"
	"unique"
	"unsafe"
)

// encode gives the words near 0 the small codes: the magnitude, and then a bit
// for the sign. math.MinInt64, which stands for no value, is negative zero.
func encode(word int64) uint64 {
	sign := word >> 63
	return uint64(word^sign-sign)<<1 | uint64(sign&1)
}

func decode(code uint64) int64 {
	sign := -int64(code & 1)
	word := int64(code>>1) ^ sign - sign
	if code == 1 {
		word = math.MinInt64
	}
	return word
}

func widthOf(code uint64) uint8 { return uint8(bits.Len64(code)+7) / 8 }

// A column is a run of bytes in each row. A code in it is little-endian, so it
// is widened by appending zeros.
type column struct {
	end   uint16
	width uint8
	shift uint8 // the bits of 64 that a code does not have
}

// mask returns the greatest code that fits.
func (c column) mask() uint64 { return math.MaxUint64 >> c.shift }

// A format is the columns of a row: its head, and then its words. All the Pages
// that have the same columns share one, which therefore stays in the cache.
type format struct{ bytes unique.Handle[string] }

const columnBytes = int(unsafe.Sizeof(column{}))

// newFormat takes the widths of the columns, and fills in the rest.
func newFormat(columns []column) (f format, rowBytes uint16) {
	for i := range columns {
		c := &columns[i]
		rowBytes += uint16(c.width)
		c.end, c.shift = rowBytes, 64-8*c.width
	}
	return format{unique.Make(unsafe.String((*byte)(unsafe.Pointer(&columns[0])), len(columns)*columnBytes))}, rowBytes
}

func (f format) columns() []column {
	bytes := f.bytes.Value()
	return unsafe.Slice((*column)(unsafe.Pointer(unsafe.StringData(bytes))), uint(len(bytes))/uint(columnBytes))
}
