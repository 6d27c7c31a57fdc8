package table

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
)

// packed is rows that will not change, in as little memory as lets every read
// stay O(log n). A row's number is its position in the index All.
type packed struct {
	layout *Layout
	n      int
	chunks []chunk
	// slots is a hash table by name. A slot has a row plus one in its low bits,
	// and in those that are left over, part of the name's hash.
	slots   []uint32
	rowMask uint32

	byTeam       []Row
	teamPosition []uint32    // by row, plus one; 0 if it has no team
	groups       [2][]uint32 // by position, if ranks are dense
	bytes        int
}

const chunkRows = 256

// A chunk is chunkRows rows, column by column.
type chunk struct {
	names   []byte
	ends    column // of the names
	columns []column
	texts   []string
}

// A column holds words as their distances from the least of them, in as many
// bytes each as the greatest needs. Neighbours in an order are seldom far apart.
type column struct {
	data  []byte
	least int64
	width int
}

func newColumn(words []int64) column {
	least := slices.Min(words)
	width := (bits.Len64(uint64(slices.Max(words)-least)) + 7) / 8
	data := make([]byte, 0, width*len(words))
	for _, word := range words {
		for i := range width {
			data = append(data, byte((word-least)>>(8*i)))
		}
	}
	return column{data, least, width}
}

func (c *column) at(i Row) int64 {
	var distance int64
	for j, b := range c.data[int(i)*c.width:][:c.width] {
		distance |= int64(b) << (8 * j)
	}
	return c.least + distance
}

func (p *packed) home(hash dict.Hash) int {
	// HashOf is uneven at the top, so mix it before scaling it to the table.
	return int(uint64(hash*0x9e3779b1) * uint64(len(p.slots)) >> 32)
}

// slot returns the slot that has the name, or else the empty one where it belongs.
func (p *packed) slot(name []byte) (slot *uint32, tag uint32) {
	hash := dict.HashOf(name)
	tag = bits.Reverse32(uint32(hash)) &^ p.rowMask
	for i := p.home(hash); ; i++ {
		if i == len(p.slots) {
			i = 0
		}
		if s := p.slots[i]; s == 0 || s&^p.rowMask == tag && bytes.Equal(p.Name(s&p.rowMask-1), name) {
			return &p.slots[i], tag
		}
	}
}

func (p *packed) Find(name []byte) (Row, bool) {
	slot, _ := p.slot(name)
	return *slot&p.rowMask - 1, *slot != 0
}

func (p *packed) Name(r Row) []byte {
	c, i := &p.chunks[r/chunkRows], r%chunkRows
	var start int64
	if i > 0 {
		start = c.ends.at(i - 1)
	}
	return slices.Clip(c.names[start:c.ends.at(i)])
}

func (p *packed) Words(r Row, scratch []int64) []int64 {
	columns := p.chunks[r/chunkRows].columns
	for i := range columns {
		scratch[i] = columns[i].at(r % chunkRows)
	}
	return scratch[:len(columns)]
}

func (p *packed) Text(r Row, i int) string {
	return p.chunks[r/chunkRows].texts[int(r%chunkRows)*len(p.layout.Texts)+i]
}

func (p *packed) Len(x Index) int {
	if x == ByTeam {
		return len(p.byTeam)
	}
	return p.n
}

func (p *packed) Position(x Index, r Row) (int, bool) {
	switch {
	case x == All:
		return int(r), true
	case p.teamPosition == nil:
		return 0, false
	}
	return int(p.teamPosition[r]) - 1, p.teamPosition[r] != 0
}

func (p *packed) Fill(x Index, dst []Row, position int) {
	if x == ByTeam {
		copy(dst, p.byTeam[position:])
		return
	}
	for i := range dst {
		dst[i] = Row(position + i)
	}
}

func (p *packed) Seek(x Index, probe Probe) int    { return p.layout.search(p, x, &probe) }
func (p *packed) Groups(x Index, position int) int { return int(p.groups[x][position]) }

func (p *packed) Memory() int {
	return int(unsafe.Sizeof(*p)) + p.bytes + cap(p.chunks)*int(unsafe.Sizeof(chunk{})) +
		4*(len(p.slots)+len(p.byTeam)+len(p.teamPosition)+len(p.groups[All])+len(p.groups[ByTeam]))
}
