package table

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A Roster keeps no count of the references to each name, which would cost a step
// for each row when a period is dropped or carried over. Its owner only tells it
// how many references have gone. When those come to a share of the names, a sweep
// goes through the Roster in steps, and each step asks every table which of some
// numbers it uses. Tables have that as bitmaps, so the answer is quick.
const (
	sweepShare   = 8 // a sweep begins when one name in so many may be unused
	sweepNumbers = 16 * pageNumbers
)

// Doubt notes that so many references to names have gone.
func (r *Roster) Doubt(references int) {
	if r != nil {
		r.doubts = uint32(min(int64(r.doubts)+int64(references), math.MaxUint32))
	}
}

// NeedsSweep reports whether Sweep has anything to do.
func (r *Roster) NeedsSweep() bool {
	return r != nil && (r.unswept > 0 || int(r.doubts) > r.Len()/sweepShare)
}

// A Census is the numbers that tables use, among those of one step of a sweep.
type Census struct {
	first Row
	pages int
	used  [sweepNumbers / pageNumbers]bitmap
}

// AddRows adds the numbers of t's rows, if they are numbered.
func (c *Census) AddRows(t *Rows) {
	if t != nil && t.numbered != nil {
		c.add(t.numbered)
	}
}

// AddGroups adds the numbers that t's rows have in the words of its named groups.
func (c *Census) AddGroups(t *Rows) {
	if t != nil && t.extra != nil {
		c.add(&t.extra.groupSizes)
	}
}

func (c *Census) add(s *sparse) {
	for i := range c.pages {
		if p := s.pageOf(c.first + Row(i)*pageNumbers); p != nil {
			for w, bits := range p.has.bits {
				c.used[i].bits[w] |= bits
			}
		}
	}
}

// BeginSweepStep returns an empty Census for the next step of a sweep, which the
// Roster must need. The caller adds each table to it, and passes it to Sweep.
func (r *Roster) BeginSweepStep() Census {
	if r.unswept == 0 {
		r.unswept, r.doubts = r.names.Limit(), 0
	}
	first := (max(r.unswept, 1) - 1) / sweepNumbers * sweepNumbers
	return Census{first: first, pages: int(r.unswept-first+pageNumbers-1) / pageNumbers}
}

// Sweep removes the unused names among those of a Census, and returns how many.
// It goes from the high numbers to the low, so that the low ones are used again first.
func (r *Roster) Sweep(epochs *paged.Epochs, c *Census) (removed int) {
	for r.unswept > c.first {
		r.unswept--
		n := r.unswept
		if !c.used[(n-c.first)/pageNumbers].contains(uint8(n)) && !r.names.Vacant(n) && r.blank(n) {
			r.Remove(n)
			removed++
		}
	}
	if r.Len() == 0 {
		*r = Roster{names: dict.NewPacking(epochs, int(r.words)), words: r.words}
	}
	return removed
}

func (r *Roster) blank(n Row) bool {
	for i := range int(r.words) {
		if r.Word(n, i) != 0 {
			return false
		}
	}
	return true
}
