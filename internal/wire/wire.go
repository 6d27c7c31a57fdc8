// Package wire is the encoding of log records and snapshots: integers as
// zigzag varints, floats as eight little-endian bytes, byte strings and lists
// behind their length. Framing and checksums belong to whoever stores it.
//
// Errors are sticky: after the first, an Encoder discards and a Decoder yields
// zeros, so callers check once, at the end.
package wire

import (
	"encoding/binary"
	"io"
	"math"
)

// chunk is how much a stream buffers between writes, or asks for in a read.
const chunk = 64 << 10

// An Encoder appends values to a buffer, which it drains into a writer if it
// has one.
type Encoder struct {
	level Level
	buf   []byte
	w     io.Writer
	err   error
}

// NewEncoder returns an Encoder that streams to w.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{level: Newest, w: w} }

// Int encodes v.
func (e *Encoder) Int(v int64) {
	e.buf = binary.AppendVarint(e.buf, v)
	if e.w != nil && len(e.buf) >= chunk {
		e.drain()
	}
}

// Len encodes the length of a list.
func (e *Encoder) Len(n int) { e.Int(int64(n)) }

// Bool encodes v.
func (e *Encoder) Bool(v bool) {
	if v {
		e.Int(1)
	} else {
		e.Int(0)
	}
}

// Float encodes v.
func (e *Encoder) Float(v float64) {
	e.buf = binary.LittleEndian.AppendUint64(e.buf, math.Float64bits(v))
}

// Bytes encodes b.
func (e *Encoder) Bytes(b []byte) {
	e.Len(len(b))
	e.buf = append(e.buf, b...)
}

// String encodes s as Bytes would.
func (e *Encoder) String(s string) {
	e.Len(len(s))
	e.buf = append(e.buf, s...)
}

// Err returns the first error, so that a long walk can stop early.
func (e *Encoder) Err() error { return e.err }

// Flush writes what is buffered, and returns the first error.
func (e *Encoder) Flush() error {
	e.drain()
	return e.err
}

func (e *Encoder) drain() {
	if e.err == nil {
		_, e.err = e.w.Write(e.buf)
	}
	e.buf = e.buf[:0]
}
