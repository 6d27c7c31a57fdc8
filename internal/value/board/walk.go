package board

import (
	"iter"
	"slices"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// Walk yields the rows at the positions from up to but excluding to.
func (v *View) Walk(from, to int) iter.Seq[*Row] {
	return func(yield func(*Row) bool) { v.walk(from, to, yield) }
}

func (v *View) walk(from, to int, yield func(*Row) bool) {
	rank := 0
	for position := from; position < to; {
		chunk := v.chunk[:min(len(v.chunk), to-position)]
		v.table.Fill(v.index, chunk, v.from+position)
		v.table.TouchRows(chunk)
		for _, r := range chunk {
			v.load(r, v.table.Name(r, &v.name))
			if v.schema.ranks == boarddef.RanksDistinct {
				rank = position + 1
			} else {
				rank = v.nextRank(rank, position)
			}
			v.row.Rank = rank
			if !yield(v.shown()) {
				return
			}
			position++
		}
	}
}

// nextRank returns the shared or dense rank of v.row from that of the row before
// it in a walk, which is 0 at the start.
func (v *View) nextRank(rank, position int) int {
	s, words := v.schema, v.row.words
	switch {
	case rank == 0:
		rank = v.rankAt(v.from+position, words)
	case s.Terms[:s.rankTerms].Compare(v.last[:], words) == 0:
		return rank
	case s.ranks == boarddef.RanksDense:
		rank++
	default:
		rank = position + 1
	}
	copy(v.last[:], words)
	return rank
}

// AllRows is the count that asks for all rows.
const AllRows = -1

// CheckCount checks the count of a read.
func CheckCount(count int) error {
	if count < 1 && count != AllRows {
		return fault.Invalid("count is at least 1, or -1 for all rows, not " + strconv.Itoa(count))
	}
	return nil
}

// Top returns the positions of up to count rows after the first offset.
func (v *View) Top(count, offset int) (from, to int) {
	from = min(offset, v.Len())
	if count == AllRows {
		return from, v.Len()
	}
	return from, from + min(count, v.Len()-from)
}

// Around returns the positions of count rows around a member's.
func (v *View) Around(member []byte, count int) (from, to int) {
	position, ok := v.Position(member)
	if !ok {
		return 0, 0
	}
	_, count = v.Top(count, 0)
	from = max(0, min(position-(count-1)/2, v.Len()-count))
	return from, from + count
}

// Among returns the positions of those members that have one, once each and in
// order.
func (v *View) Among(members [][]byte) []int {
	var positions []int
	for _, member := range members {
		if position, ok := v.Position(member); ok {
			positions = append(positions, position)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// At returns the row at a position.
func (v *View) At(position int) *Row {
	v.walk(position, position+1, func(*Row) bool { return true })
	return v.shown()
}
