package wire

import (
	"bytes"
	"sync"
)

// A Codec either encodes or decodes, through the same calls, so that a type
// lists its fields once and the two directions cannot disagree.
type Codec struct {
	enc *Encoder
	dec *Decoder
	// borrow says that the input is one slice, which decoded bytes may alias.
	borrow bool
}

// Codec returns a Codec that encodes to e.
func (e *Encoder) Codec() *Codec { return &Codec{enc: e} }

// Codec returns a Codec that decodes from d.
func (d *Decoder) Codec() *Codec { return &Codec{dec: d} }

// appenders spares each log record the allocation of a Codec, which escapes.
var appenders = sync.Pool{New: func() any { return new(Encoder).Codec() }}

// Append appends to dst what code encodes.
func Append(dst []byte, code func(*Codec)) []byte {
	c := appenders.Get().(*Codec)
	*c.enc = Encoder{level: Newest, buf: dst}
	code(c)
	dst, c.enc.buf = c.enc.buf, nil
	appenders.Put(c)
	return dst
}

// Parse has code decode all of data. Decoded byte slices alias data.
func Parse(data []byte, code func(*Codec)) error {
	d := Decoder{level: Newest, buf: data}
	code(&Codec{dec: &d, borrow: true})
	return d.Finish()
}

// Decoding reports the direction.
func (c *Codec) Decoding() bool { return c.dec != nil }

// Check fails a decoding Codec, for the given reason, unless ok.
func (c *Codec) Check(ok bool, reason string) {
	if !ok && c.dec != nil {
		c.dec.Fail(reason)
	}
}

// Int codes an integer of any size.
func Int[T ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](c *Codec, v *T) {
	if c.dec == nil {
		c.enc.Int(int64(*v))
		return
	}
	n := c.dec.Int()
	*v = T(n)
	c.Check(int64(*v) == n, "an integer is out of range")
}

// Enum codes a value from 0 to last.
func Enum[T ~uint8](c *Codec, v *T, last T) {
	Int(c, v)
	c.Check(*v <= last, "an option is unknown")
}

// Bool codes a boolean.
func (c *Codec) Bool(v *bool) {
	if c.dec == nil {
		c.enc.Bool(*v)
	} else {
		*v = c.dec.Bool()
	}
}

// Float codes a float.
func (c *Codec) Float(v *float64) {
	if c.dec == nil {
		c.enc.Float(*v)
	} else {
		*v = c.dec.Float()
	}
}

// Bytes codes a byte string. It does not tell nil from empty.
func (c *Codec) Bytes(v *[]byte) {
	switch {
	case c.dec == nil:
		c.enc.Bytes(*v)
	case c.borrow:
		*v = c.dec.Bytes()
	default:
		*v = bytes.Clone(c.dec.Bytes())
	}
}

// String codes a string.
func (c *Codec) String(v *string) {
	if c.dec == nil {
		c.enc.String(*v)
	} else {
		*v = c.dec.String()
	}
}

// List codes a slice, each element by item.
func List[T any](c *Codec, list *[]T, item func(*Codec, *T)) {
	if c.dec != nil {
		*list = nil
	}
	Refill(c, list, item)
}

// Refill is List for a slice whose room decoding may use again.
func Refill[T any](c *Codec, list *[]T, item func(*Codec, *T)) {
	if c.dec == nil {
		c.enc.Len(len(*list))
		for i := range *list {
			item(c, &(*list)[i])
		}
		return
	}
	*list = (*list)[:0]
	c.dec.Each(func() {
		var zero T
		*list = append(*list, zero)
		item(c, &(*list)[len(*list)-1])
	})
}
