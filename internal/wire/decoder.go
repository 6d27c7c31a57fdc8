package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Decoder reads what an Encoder wrote. It takes memory as bytes arrive,
// never on a declared length.
type Decoder struct {
	level Level
	buf   []byte // buf[off:] is unread
	off   int
	r     io.Reader // nil once buf holds all that is left
	err   error
}

// NewDecoder returns a Decoder that streams from r.
func NewDecoder(r io.Reader) *Decoder { return &Decoder{level: Newest, r: r} }

// Fail records that the input is damaged, unless an error came before.
func (d *Decoder) Fail(reason string) { d.stop(fault.New(fault.ErrDamaged, reason)) }

func (d *Decoder) stop(err error) {
	if d.err == nil {
		*d = Decoder{level: d.level, err: err}
	}
}

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

// Finish returns the first error, or an error if any input is left.
func (d *Decoder) Finish() error {
	if d.fill(1) {
		d.Fail("bytes follow the end of the data")
	}
	return d.err
}

// fill reports whether n bytes are buffered, after reading more if need be.
func (d *Decoder) fill(n int) bool {
	for len(d.buf)-d.off < n {
		if d.r == nil {
			return false
		}
		if d.off > 0 {
			d.buf, d.off = d.buf[:copy(d.buf, d.buf[d.off:])], 0
		}
		d.buf = slices.Grow(d.buf, chunk)
		read, err := d.r.Read(d.buf[len(d.buf):cap(d.buf)])
		d.buf = d.buf[:len(d.buf)+read]
		if errors.Is(err, io.EOF) {
			d.r = nil
		} else if err != nil {
			d.stop(err)
		}
	}
	return true
}

func (d *Decoder) take(n int) []byte {
	if len(d.buf)-d.off < n && !d.fill(n) {
		d.Fail("the data ends early")
		return nil
	}
	d.off += n
	return d.buf[d.off-n : d.off : d.off]
}

// Int decodes an integer.
func (d *Decoder) Int() int64 {
	if len(d.buf)-d.off < binary.MaxVarintLen64 {
		d.fill(binary.MaxVarintLen64)
	}
	v, n := binary.Varint(d.buf[d.off:])
	if n <= 0 {
		d.Fail("an integer is cut short or too long")
		return 0
	}
	d.off += n
	return v
}

// peek returns the next integer without taking it, or 0 if there is none.
func (d *Decoder) peek() int64 {
	d.fill(binary.MaxVarintLen64)
	v, _ := binary.Varint(d.buf[d.off:])
	return v
}

// Len decodes a length. Do not allocate by it, and stop looping on an error.
func (d *Decoder) Len() int {
	n := d.Int()
	if n < 0 || n > math.MaxInt32 {
		d.Fail("a length is out of range")
		return 0
	}
	return int(n)
}

// Each decodes a length and calls item that many times, or until an error.
func (d *Decoder) Each(item func()) {
	for n := d.Len(); n > 0 && d.err == nil; n-- {
		item()
	}
}

// Bool decodes a boolean.
func (d *Decoder) Bool() bool { return d.Int() != 0 }

// Float decodes a float.
func (d *Decoder) Float() float64 {
	b := d.take(8)
	if b == nil {
		return 0
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(b))
}

// Bytes decodes a byte string. From a stream it is valid until the next call.
func (d *Decoder) Bytes() []byte { return d.take(d.Len()) }

// String decodes a byte string into a copy.
func (d *Decoder) String() string { return string(d.Bytes()) }
