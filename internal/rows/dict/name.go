package dict

import (
	"bytes"
	"encoding/binary"
)

// A cell is the head of a row, which holds its name: a byte for the form, and
// then the name in that form. A cell that is read may go on past its end.
type cell []byte

// The forms of a cell. None of them is ever stored in a file.
const (
	maxInline = 24 // a form up to this is the length of a name that is kept as it is

	formHex    = 64 // plus the number of digits, which are kept two in a byte
	formUUID   = formHex + maxHexDigits + 1
	formUpper  = 128 // added to either of those if the letters are capitals
	formLong   = 62  // a nameRef
	formVacant = 63  // the ID of the next vacant row

	refBytes = 6
)

func (c cell) form() byte { return c[0] }

// payload returns the bytes after the form.
func (c cell) payload() []byte {
	var size int
	switch form := c.form() &^ formUpper; {
	case form <= maxInline:
		size = int(form)
	case form == formLong:
		size = refBytes
	case form == formUUID:
		size = uuidDigits / 2
	default:
		size = int(form-formHex+1) / 2
	}
	return c[1 : 1+size : 1+size]
}

func (c cell) trimmed() cell { return c[:1+len(c.payload())] }

func (c cell) ref() nameRef {
	return nameRef{binary.LittleEndian.Uint32(c[1:]), binary.LittleEndian.Uint16(c[5:])}
}

// A NameBuffer is room for a name that was packed.
type NameBuffer [maxHexDigits]byte

// HasPacked reports whether the Dict has ever packed a name.
func (d *Dict) HasPacked() bool { return d.hasPacked }

// Name returns a row's name, which is valid until the Dict or buf next changes.
// If buf is nil, a name that was packed is allocated.
func (d *Dict) Name(id ID, buf *NameBuffer) []byte {
	c := d.cell(id)
	if size := int(c.form()); size <= maxInline {
		return c[1 : 1+size : 1+size]
	}
	return d.expand(c, buf)
}

// expand returns a name that is not kept in its cell as it is.
func (d *Dict) expand(c cell, buf *NameBuffer) []byte {
	if c.form() == formLong {
		name, _ := d.arena.Get().get(c.ref())
		return name
	}
	if buf == nil {
		buf = new(NameBuffer)
	}
	return unpack(c, buf)
}

func (d *Dict) holds(c cell, name []byte) bool {
	if size := int(c.form()); size <= maxInline {
		return bytes.Equal(c[1:1+size], name)
	}
	var buf NameBuffer
	return bytes.Equal(d.expand(c, &buf), name)
}

// CompareNames compares the names of two rows, as bytes.Compare does.
func (d *Dict) CompareNames(a, b ID) int {
	if x, y := d.cell(a), d.cell(b); x.form() == y.form() && x.form() != formLong {
		return bytes.Compare(x.payload(), y.payload()) // packing keeps the order within a form
	}
	var x, y NameBuffer
	return bytes.Compare(d.Name(a, &x), d.Name(b, &y))
}

func (d *Dict) setName(id ID, name []byte) {
	var buf [1 + maxInline]byte
	var c cell
	if d.packs {
		c = pack(buf[:0], name)
	}
	switch {
	case c != nil:
		d.hasPacked = true
	case len(name) <= maxInline:
		c = append(append(buf[:0], byte(len(name))), name...)
	default:
		ref := d.addLongName(name)
		c = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint32(append(buf[:0], formLong), ref.page), ref.offset)
	}
	d.setCell(id, c)
}
