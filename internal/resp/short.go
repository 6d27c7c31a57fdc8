package resp

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A page of a ranking is hundreds of short names and numbers. Appended a piece at
// a time, as redcon does, they take longer than finding the rows. So each is
// written here in a few stores, after one check for room. See BenchmarkPage.

const (
	shortNumbers = 1e8 // the numbers below this have at most eight digits
	shortStrings = 100 // the lengths below this have at most two

	crlf = '\r' | '\n'<<8
)

// digits returns the decimal text of a short number, first digit in the lowest
// byte, and its length. It splits n into halves, quarters and eighths, dividing
// all the parts of a step in one multiplication.
func digits(n uint64) (text uint64, size int) {
	parts := n/10_000 | n%10_000<<32
	high := parts * 10486 >> 20 & 0x7f_0000007f // each part / 100
	parts = high | (parts-high*100)<<16
	high = parts * 103 >> 10 & 0xf_000f_000f_000f // each part / 10
	parts = high | (parts-high*10)<<8
	zeros := bits.TrailingZeros64(parts|1<<56) / 8
	return (parts | 0x30303030_30303030) >> (8 * zeros), 8 - zeros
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

// shortLine writes a type's byte and a short number.
func (w *Writer) shortLine(kind byte, n uint64) {
	text, size := digits(n)
	b := w.spare(len(":12345678\r\n"))
	b[0] = kind
	binary.LittleEndian.PutUint64(b[1:], text)
	binary.LittleEndian.PutUint16(b[1+size:], crlf)
	w.keep(size + 3)
}

// shortBulkNumber writes a short number as a bulk string.
func (w *Writer) shortBulkNumber(n uint64) {
	text, size := digits(n)
	b := w.spare(len("$8\r\n12345678\r\n"))
	binary.LittleEndian.PutUint32(b, '$'|('0'+uint32(size))<<8|crlf<<16)
	binary.LittleEndian.PutUint64(b[4:], text)
	binary.LittleEndian.PutUint16(b[4+size:], crlf)
	w.keep(size + 6)
}

// shortBulk writes a short bulk string.
func (w *Writer) shortBulk(s []byte) {
	b := w.spare(len("$99\r\n\r\n") + len(s))
	b[0] = '$'
	at, n := 1, byte(len(s))
	if n >= 10 {
		b[1], at = '0'+n/10, 2
	}
	b[at], b[at+1], b[at+2] = '0'+n%10, '\r', '\n'
	at += 3 + copy(b[at+3:], s)
	binary.LittleEndian.PutUint16(b[at:], crlf)
	w.keep(at + 2)
}
