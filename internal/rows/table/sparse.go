package table

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/narrow"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A sparse holds rows of words under numbers that its owner chooses, in memory
// that follows how many rows there are, not how high their numbers are. It stores
// no numbers. The three parts of a number choose a block, a page and a row:
//
//	| block | page: 8 bits | row: 8 bits |
//
// A block keeps only the pages that have rows, and a page only the rows that
// exist, in the order of their numbers. A bitmap says which those are, and
// counting its bits gives the place of each.
type sparse struct {
	blocks paged.Slice[paged.Box[sparseBlock]]
	n      int
}

type sparseBlock struct {
	has   bitmap
	pages paged.Slice[sparsePage]
}

type sparsePage struct {
	has  bitmap
	rows narrow.Page
}

const pageNumbers = 256

// A bitmap is a set of the numbers below 256.
type bitmap struct {
	bits   [4]uint64
	before [4]uint8 // how many bits are set in the earlier words
}

func (m *bitmap) contains(i uint8) bool { return m.bits[i/64]>>(i%64)&1 != 0 }

// below counts the numbers in the set that are less than i.
func (m *bitmap) below(i uint8) int {
	return int(m.before[i/64]) + bits.OnesCount64(m.bits[i/64]&(1<<(i%64)-1))
}

// flip adds i to the set, or takes it out.
func (m *bitmap) flip(i uint8) {
	m.bits[i/64] ^= 1 << (i % 64)
	for w := range len(m.bits) - 1 {
		m.before[w+1] = m.before[w] + uint8(bits.OnesCount64(m.bits[w]))
	}
}

// all yields the numbers in the set, in ascending order.
func (m *bitmap) all(yield func(Row) bool) {
	for w, word := range m.bits {
		for ; word != 0; word &= word - 1 {
			if !yield(Row(64*w + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// pageOf returns the page for a number, or nil if there is none.
func (s *sparse) pageOf(r Row) *sparsePage {
	if int(r>>16) >= len(s.blocks.Items) {
		return nil
	}
	b := s.blocks.Items[r>>16].Get()
	if b == nil || !b.has.contains(uint8(r>>8)) {
		return nil
	}
	return &b.pages.Items[b.has.below(uint8(r>>8))]
}

func (s *sparse) contains(r Row) bool {
	p := s.pageOf(r)
	return p != nil && p.has.contains(uint8(r))
}

// at returns where a row that exists is, for reading.
func (s *sparse) at(r Row) (*narrow.Page, int) {
	b := s.blocks.Items[r>>16].Get()
	p := &b.pages.Items[b.has.below(uint8(r>>8))]
	return &p.rows, p.has.below(uint8(r))
}

// edit returns where a row that exists is, for writing.
func (s *sparse) edit(e *paged.Epochs, r Row) (*narrow.Page, int) {
	if e.Shared(0) {
		s.editBlock(e, r).pages.Edit(e)
	}
	return s.at(r)
}

func (s *sparse) editBlock(e *paged.Epochs, r Row) *sparseBlock {
	return s.blocks.Edit(e)[r>>16].Edit(e)
}

// add adds a row of so many zeros under a number that no row has.
func (s *sparse) add(e *paged.Epochs, r Row, words int) {
	for len(s.blocks.Items) <= int(r>>16) {
		s.blocks.Append(e, paged.Box[sparseBlock]{})
	}
	b := s.editBlock(e, r)
	pages, i := b.pages.Edit(e), b.has.below(uint8(r>>8))
	if !b.has.contains(uint8(r >> 8)) {
		b.has.flip(uint8(r >> 8))
		b.pages.Items = slices.Insert(pages, i, sparsePage{rows: pageLike(pages, words)})
	}
	p := &b.pages.Items[i]
	p.has.flip(uint8(r))
	p.rows.Insert(e, p.has.below(uint8(r)))
	s.n++
}

// addLike is add for a sparse that is being given the numbers that model has. It
// sizes each page once.
func (s *sparse) addLike(e *paged.Epochs, r Row, words int, model *sparse) {
	s.add(e, r, words)
	if page, _ := s.edit(e, r); page.Len() == 1 {
		page.Reserve(e, model.pageOf(r).rows.Len())
	}
}

// pageLike returns an empty page that is likely to be wide enough for its rows.
func pageLike(others []sparsePage, words int) narrow.Page {
	if len(others) == 0 {
		return narrow.NewPage(words)
	}
	return narrow.NewPageAfter(&others[len(others)/2].rows, &others[len(others)-1].rows)
}

// remove removes a row that exists.
func (s *sparse) remove(e *paged.Epochs, r Row) {
	b := s.editBlock(e, r)
	pages, i := b.pages.Edit(e), b.has.below(uint8(r>>8))
	p := &pages[i]
	p.rows.Delete(e, p.has.below(uint8(r)))
	p.has.flip(uint8(r))
	s.n--
	if p.rows.Len() > 0 {
		p.rows.Trim(e)
		return
	}
	p.rows.Drop(e)
	b.has.flip(uint8(r >> 8))
	b.pages.Items = slices.Delete(pages, i, i+1)
	if len(b.pages.Items) == 0 {
		s.blocks.Items[r>>16] = paged.Box[sparseBlock]{}
	}
}

// all yields the number of every row, in ascending order.
func (s *sparse) all(yield func(Row) bool) {
	for i, box := range s.blocks.Items {
		b := box.Get()
		if b == nil {
			continue
		}
		for page := range b.has.all {
			for row := range b.pages.Items[b.has.below(uint8(page))].has.all {
				if !yield(Row(i)<<16 | page<<8 | row) {
					return
				}
			}
		}
	}
}

// clone returns a copy that belongs to e, and shares no page with s.
func (s *sparse) clone(e *paged.Epochs) sparse {
	c := sparse{n: s.n}
	for _, box := range s.blocks.Items {
		var copied paged.Box[sparseBlock]
		if b := box.Get(); b != nil {
			pages := b.pages.Clone(e)
			for i := range pages.Items {
				pages.Items[i].rows = pages.Items[i].rows.Clone(e)
			}
			*copied.Edit(e) = sparseBlock{b.has, pages}
		}
		c.blocks.Append(e, copied)
	}
	return c
}

func (s *sparse) memory() int {
	n := s.blocks.Memory()
	for _, box := range s.blocks.Items {
		if b := box.Get(); b != nil {
			n += int(unsafe.Sizeof(*b)) + b.pages.Memory()
			for i := range b.pages.Items {
				n += b.pages.Items[i].rows.Memory()
			}
		}
	}
	return n
}
