package narrow

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A Page is a list of up to a few hundred rows. Each row is a head of bytes that
// mean nothing to the Page, and a fixed number of words.
//
// A Page copies its rows before it changes them if they are frozen. Its owner
// must do the same for the Page itself.
type Page struct {
	data       paged.Slice[byte]
	format     format
	rowBytes   uint16
	rows, room uint16
}

// NewPage returns an empty Page for rows of the given number of words.
func NewPage(words int) Page { return emptyPage(make([]column, 1+words)) }

// NewPageAfter returns an empty Page that is likely to be wide enough for rows
// like those of a and b. It does not take on what is wide in only one of them.
func NewPageAfter(a, b *Page) Page {
	columns := slices.Clone(a.format.columns())
	for i, c := range b.format.columns() {
		columns[i].width = min(columns[i].width, c.width)
	}
	return emptyPage(columns)
}

func emptyPage(columns []column) (p Page) {
	p.format, p.rowBytes = newFormat(columns)
	return p
}

// Len returns the number of rows.
func (p *Page) Len() int { return int(p.rows) }

// Memory returns the bytes that the rows take.
func (p *Page) Memory() int { return p.data.Memory() }

// Clone returns a copy of the Page that belongs to e.
func (p *Page) Clone(e *paged.Epochs) Page {
	c := *p
	c.data = p.data.Clone(e)
	return c
}

// Drop must be called when the Page is given up, as for a paged.Slice.
func (p *Page) Drop(e *paged.Epochs) { p.data.Drop(e) }

func (p *Page) start(row int) int { return row * int(p.rowBytes) }

// get loads the 8 bytes that end with the code, if there are so many, so that it
// seldom reaches into another cache line.
func get(data []byte, start int, c column) uint64 {
	end := start + int(c.end)
	if end < 8 {
		return binary.LittleEndian.Uint64(data) << uint(64-8*end) >> c.shift
	}
	return binary.LittleEndian.Uint64(data[end-8:end]) >> c.shift
}

// put only stores, so it does not wait for a row that is not in the cache.
func put(data []byte, start int, c column, code uint64) {
	end := start + int(c.end)
	switch cell := data[end-int(c.width) : end]; {
	case len(cell) >= 4: // two stores, which may overlap
		binary.LittleEndian.PutUint32(cell, uint32(code))
		binary.LittleEndian.PutUint32(cell[len(cell)-4:], uint32(code>>(8*(len(cell)-4)&63)))
	case len(cell) >= 2:
		binary.LittleEndian.PutUint16(cell, uint16(code))
		binary.LittleEndian.PutUint16(cell[len(cell)-2:], uint16(code>>(8*(len(cell)-2)&63)))
	case len(cell) == 1:
		cell[0] = byte(code)
	}
}

// Word returns word i of a row.
func (p *Page) Word(row, i int) int64 {
	return decode(get(p.data.Items, p.start(row), p.format.columns()[1+i]))
}

// Load fills dst with the first words of a row, and returns it.
func (p *Page) Load(row int, dst []int64) []int64 {
	data, start := p.data.Items, p.start(row)
	for i, c := range p.format.columns()[1:][:len(dst)] {
		dst[i] = decode(get(data, start, c))
	}
	return dst
}

// SetWord sets word i of a row.
func (p *Page) SetWord(e *paged.Epochs, row, i int, word int64) {
	code, c := encode(word), p.format.columns()[1+i]
	if code > c.mask() {
		c = p.widen(e, 1+i, widthOf(code))
	}
	put(p.data.Edit(e), p.start(row), c, code)
}

// Store sets the first words of a row.
func (p *Page) Store(e *paged.Epochs, row int, words []int64) {
	data, start := p.data.Edit(e), p.start(row)
	for i, c := range p.format.columns()[1:][:len(words)] {
		code := encode(words[i])
		if code > c.mask() {
			p.widenFor(e, words)
			p.Store(e, row, words)
			return
		}
		put(data, start, c, code)
	}
}

// Head returns bytes that start with a row's head, for reading.
func (p *Page) Head(row int) []byte { return p.data.Items[p.start(row):] }

// SetHead sets the first bytes of a row's head, at most 255.
func (p *Page) SetHead(e *paged.Epochs, row int, head []byte) {
	if len(head) > int(p.format.columns()[0].width) {
		p.widen(e, 0, uint8(len(head)))
	}
	copy(p.data.Edit(e)[p.start(row):], head)
}

// Touch loads both ends of a row, and returns them only so that the compiler
// keeps the loads.
func (p *Page) Touch(row int) uint64 {
	start := p.start(row)
	return uint64(p.data.Items[start]) + uint64(p.data.Items[start+max(int(p.rowBytes), 1)-1])
}

// Insert makes a row of zeros, and moves the rows from there on back by one.
func (p *Page) Insert(e *paged.Epochs, row int) {
	if n := p.Len(); n == int(p.room) {
		// Small steps keep a small Page lean. They stop at each power of two, where
		// the Pages of most owners are full.
		p.Reserve(e, min(n+1+n/16*2, 1<<bits.Len(uint(n))))
	}
	data := p.data.Edit(e)
	copy(data[p.start(row+1):], data[p.start(row):p.start(p.Len())])
	clear(data[p.start(row):p.start(row+1)])
	p.rows++
}

// Delete removes a row, and moves the rows behind it forward by one.
func (p *Page) Delete(e *paged.Epochs, row int) {
	if row+1 < p.Len() {
		data := p.data.Edit(e)
		copy(data[p.start(row):], data[p.start(row+1):p.start(p.Len())])
	}
	p.rows--
}

// Reserve makes room for so many rows in all.
func (p *Page) Reserve(e *paged.Epochs, rows int) {
	p.room = max(p.room, uint16(rows))
	if p.bytesNeeded() > len(p.data.Items) {
		p.reallocate(e)
	}
}

// Trim gives memory back if the rows take less than a quarter of it.
func (p *Page) Trim(e *paged.Epochs) {
	if p.rows < p.room/4 {
		p.room /= 2
		p.reallocate(e)
	}
}

func (p *Page) bytesNeeded() int { return max(p.start(int(p.room)), 8) }

func (p *Page) allocate(e *paged.Epochs) (old []byte) {
	old = p.data.Items
	data := paged.Make[byte](p.bytesNeeded())
	p.data.Replace(e, data[:cap(data)])
	return old
}

func (p *Page) reallocate(e *paged.Epochs) {
	old := p.allocate(e)
	copy(p.data.Items, old[:p.start(p.Len())])
}

func (p *Page) widen(e *paged.Epochs, i int, width uint8) column {
	columns := slices.Clone(p.format.columns())
	columns[i].width = width
	p.reformat(e, columns)
	return columns[i]
}

func (p *Page) widenFor(e *paged.Epochs, words []int64) {
	columns := slices.Clone(p.format.columns())
	for i, word := range words {
		columns[1+i].width = max(columns[1+i].width, widthOf(encode(word)))
	}
	p.reformat(e, columns)
}

// reformat moves the rows into columns that are at least as wide as theirs.
func (p *Page) reformat(e *paged.Epochs, columns []column) {
	oldColumns := p.format.columns()
	p.format, p.rowBytes = newFormat(columns)
	from := p.allocate(e)
	to := p.data.Items
	run := 0 // bytes that stay together
	for range p.rows {
		for i, c := range oldColumns {
			run += int(c.width)
			if gap := int(columns[i].width - c.width); gap > 0 {
				copy(to, from[:run])
				from, to, run = from[run:], to[run+gap:], 0
			}
		}
	}
	copy(to, from[:run])
}
