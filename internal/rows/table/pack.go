package table

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

// A packer makes packed rows out of rows that come in order.
type packer struct {
	packed
	names   []byte
	ends    []int64
	columns [][]int64
	texts   []string
}

// packers keeps their buffers, since a day may end on thousands of small boards.
var packers = sync.Pool{New: func() any { return new(packer) }}

func newPacker(l *Layout) *packer {
	p := packers.Get().(*packer)
	p.layout, p.columns = l, slices.Grow(p.columns[:0], l.Width)[:l.Width]
	return p
}

func (p *packer) add(name []byte, words []int64, texts []string) {
	p.names = append(p.names, name...)
	p.ends = append(p.ends, int64(len(p.names)))
	for i, word := range words {
		p.columns[i] = append(p.columns[i], word)
	}
	p.texts = append(p.texts, texts...)
	p.n++
	if p.n%chunkRows == 0 {
		p.flush()
	}
}

func (p *packer) flush() {
	c := chunk{bytes.Clone(p.names), newColumn(p.ends), make([]column, len(p.columns)), slices.Clone(p.texts)}
	p.bytes += cap(c.names) + cap(c.ends.data)
	for i, words := range p.columns {
		c.columns[i], p.columns[i] = newColumn(words), words[:0]
		p.bytes += int(unsafe.Sizeof(column{})) + cap(c.columns[i].data)
	}
	for _, text := range p.texts {
		p.bytes += int(unsafe.Sizeof(text)) + len(text)
	}
	p.chunks = append(p.chunks, c)
	clear(p.texts)
	p.names, p.ends, p.texts = p.names[:0], p.ends[:0], p.texts[:0]
}

// finish returns the rows, and whether their names were distinct. It ends the
// use of p.
func (p *packer) finish() (*packed, bool) {
	if len(p.ends) > 0 {
		p.flush()
	}
	rows := p.packed
	p.packed = packed{}
	packers.Put(p)
	if rows.layout.Teams {
		rows.indexTeams()
	}
	if rows.layout.Dense > 0 {
		rows.countGroups(All)
		rows.countGroups(ByTeam)
	}
	return &rows, rows.indexNames()
}

func (p *packed) indexNames() (distinct bool) {
	p.slots, p.rowMask = make([]uint32, p.n+p.n/4+1), 1<<bits.Len(uint(p.n))-1
	for r := range Row(p.n) {
		slot, tag := p.slot(p.Name(r))
		if *slot != 0 {
			return false
		}
		*slot = tag | (r + 1)
	}
	return true
}

func (p *packed) indexTeams() {
	p.byTeam, p.teamPosition = p.layout.sortByTeam(p, p.n), make([]uint32, p.n)
	for i, r := range p.byTeam {
		p.teamPosition[r] = uint32(i + 1)
	}
}

// sortByTeam returns the index ByTeam of the first n rows, whose numbers are
// their positions.
func (l *Layout) sortByTeam(rows Rows, n int) []Row {
	type member struct {
		team int64
		row  Row
	}
	var members []member
	scratch := make([]int64, l.Width)
	for r := range Row(n) {
		if words := rows.Words(r, scratch); l.inTeam(words) {
			members = append(members, member{words[l.Team], r})
		}
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.team, b.team), cmp.Compare(a.row, b.row))
	})
	order := make([]Row, len(members))
	for i, m := range members {
		order[i] = m.row
	}
	return order
}

func (p *packed) countGroups(x Index) {
	groups := make([]uint32, p.Len(x))
	words, prev := make([]int64, p.layout.Width), make([]int64, p.layout.Width)
	var n uint32
	for i := range groups {
		if words = p.Words(rowAt(p, x, i), words); i == 0 || !p.layout.sameGroup(x, prev, words) {
			n++
		}
		groups[i], words, prev = n, prev, words
	}
	p.groups[x] = groups
}
