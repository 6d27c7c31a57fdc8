package board

import "math"

// EndCost returns about how many rows EndPeriods(now) has to copy.
func (b *Board) EndCost(now int64) (rows int) {
	if b.def.Carry == 0 {
		return 0
	}
	for i := range b.series {
		if s := &b.series[i]; b.calendar(s).At(now) > s.open {
			rows += s.members.Size()
		}
	}
	return rows
}

// NextEndAfter returns what NextEnd will after EndPeriods(now).
func (b *Board) NextEndAfter(now int64) int64 {
	next := int64(math.MaxInt64)
	for i := range b.series {
		calendar := b.calendar(&b.series[i])
		if end, ok := calendar.End(max(calendar.At(now), b.series[i].open)); ok {
			next = min(next, end)
		}
	}
	return next
}
