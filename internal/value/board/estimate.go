package board

import "github.com/tiebreakdb/tiebreak/internal/value/boarddef"

// The estimates in this file are for the memory limit. They err on the high side.

// What a row takes for each of its words, and in each index.
const wordBytes, indexBytes = 8, 24

// LeastMemory estimates the bytes that a board takes however few members it has.
func LeastMemory(d *boarddef.Definition) int64 {
	const boardBytes, tableBytes = 1024, 128
	return boardBytes + tableBytes*RowCost(d)
}

// MemberMemory estimates the bytes of a member's open rows, without names and texts.
func MemberMemory(d *boarddef.Definition) int64 {
	row := indexBytes + wordBytes*len(d.Fields)
	for i := range d.Fields {
		if d.Fields[i].Group {
			row += indexBytes
		}
	}
	return int64(row * len(d.Periods))
}

// OpenMemory returns the bytes of the members' rows in the open periods.
func (b *Board) OpenMemory() (bytes int64) {
	for i := range b.series {
		bytes += int64(b.series[i].rows.members.Memory())
	}
	return bytes
}
