package resp

import (
	"encoding/binary"
	"slices"
)

// A page of a ranking is hundreds of short names and numbers. Appended a piece at
// a time, as redcon does, they take longer than finding the rows. So each is
// written here in a few stores, after one check for room. See BenchmarkPage.

const (
	shortNumbers = 1e8 // the numbers below this have at most eight digits
	shortStrings = 100 // the lengths below this have at most two

	// The room that a put needs, besides a string's own bytes.
	lineRoom = len(":12345678\r\n")
	bulkRoom = len("$8\r\n12345678\r\n")

	crlf = '\r' | '\n'<<8
)

// quads holds the four digits of each number, the first in the lowest byte.
var quads = func() (table [10_000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

// digitCount branches on purpose. The numbers of a page are much alike, so the
// processor guesses where the next one goes, and need not wait for this one.
func digitCount(n uint32) int {
	switch {
	case n >= 1e7:
		return 8
	case n >= 1e6:
		return 7
	case n >= 1e5:
		return 6
	case n >= 1e4:
		return 5
	case n >= 1e3:
		return 4
	case n >= 100:
		return 3
	case n >= 10:
		return 2
	}
	return 1
}

// digits returns the text of a short number of that many digits, laid out likewise.
func digits(n uint32, count int) uint64 {
	padded := uint64(quads[n/10_000]) | uint64(quads[n%10_000])<<32
	return (padded | 0x30303030_30303030) >> ((64 - 8*count) & 63)
}

// putLine puts a type's byte and a short number into b. Each put returns how
// many bytes count.
func putLine(b []byte, kind byte, n uint32) int {
	size := digitCount(n)
	b = b[:lineRoom]
	b[0] = kind
	binary.LittleEndian.PutUint64(b[1:], digits(n, size))
	b[size+1], b[size+2] = '\r', '\n'
	return size + 3
}

// putNumber puts a short number as a bulk string.
func putNumber(b []byte, n uint32) int {
	size := digitCount(n)
	return putDigits((*[bulkRoom]byte)(b), digits(n, size), size)
}

// putDigits is the part of putNumber that the compiler can inline.
func putDigits(b *[bulkRoom]byte, text uint64, size int) int {
	binary.LittleEndian.PutUint32(b[:], '$'|('0'+uint32(size))<<8|crlf<<16)
	binary.LittleEndian.PutUint64(b[4:], text)
	binary.LittleEndian.PutUint16(b[4+size:], crlf)
	return size + 6
}

// putBulk puts a short bulk string.
func putBulk(b, s []byte) int {
	b[0] = '$'
	at, n := 1, byte(len(s))
	if n >= 10 {
		b[1], at = '0'+n/10, 2
	}
	binary.LittleEndian.PutUint32(b[at:], uint32('0'+n%10)|crlf<<8)
	at += 3 + copy(b[at+3:], s)
	b[at], b[at+1] = '\r', '\n'
	return at + 2
}

// spare returns n bytes of room after the replies.
func (w *Writer) spare(n int) []byte {
	if cap(w.Buffer)-len(w.Buffer) < n {
		w.Buffer = slices.Grow(w.Buffer, n)
	}
	return w.Buffer[len(w.Buffer):][:n]
}

// keep adds the first n bytes of that room to the replies.
func (w *Writer) keep(n int) { w.Buffer = w.Buffer[:len(w.Buffer)+n] }

// ShortRow writes the array [rank, name, number ...], with the numbers as bulk
// strings, if they are few, all is short and none is negative. It reports
// whether it did.
func (w *Writer) ShortRow(rank int, name []byte, numbers []int64) bool {
	if uint(rank) >= shortNumbers || len(name) >= shortStrings || 2+len(numbers) > 9 {
		return false
	}
	b := w.spare(2*lineRoom + len(name) + (1+len(numbers))*bulkRoom)
	binary.LittleEndian.PutUint32(b, '*'|uint32('2'+len(numbers))<<8|crlf<<16)
	at := len("*5\r\n")
	at += putLine(b[at:], ':', uint32(rank))
	at += putBulk(b[at:], name)
	for _, n := range numbers {
		if uint64(n) >= shortNumbers {
			return false
		}
		size := digitCount(uint32(n))
		at += putDigits((*[bulkRoom]byte)(b[at:]), digits(uint32(n), size), size)
	}
	w.keep(at)
	return true
}
