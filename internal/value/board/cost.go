package board

import "github.com/tiebreakdb/tiebreak/internal/rows/table"

// KeptRows returns the ranked rows of all periods that the board keeps, and its hidden
// members. Unlike Memory it is the same on every node, so it counts rows that periods
// share once for each.
func (b *Board) KeptRows() int {
	n := b.Hidden()
	for i := range b.series {
		n += b.series[i].rows.members.Len(table.All)
		for _, closed := range b.series[i].closed.Items {
			n += closed.members.Len(table.All) * int(closed.last-closed.first+1)
		}
	}
	return n
}
