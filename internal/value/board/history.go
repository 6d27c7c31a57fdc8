package board

import (
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// codeHistory codes, as options, what a board knows of its past that does not follow
// from its definition and the time.
func (b *Board) codeHistory(c *wire.Codec) {
	if c.Option(tagFinalFloor, b.finalFloor != period.Always) {
		wire.Int(c, &b.finalFloor)
	}
	if c.Option(tagReach, !c.Decoding() && b.lostReach()) {
		for kind := range b.series {
			wire.Int(c, &b.series[kind].reach)
		}
	}
	if kind := b.schema.def.KindOf(period.Round); kind >= 0 && c.Option(tagRounds, len(b.series[kind].ends) > 0) {
		wire.List(c, &b.series[kind].ends, wire.Int[int64])
	}
}

// lostReach reports whether a period is out of reach that the present RETAIN would keep.
func (b *Board) lostReach() bool {
	for kind := range b.series {
		if b.series[kind].reach != b.fullReach(kind) {
			return true
		}
	}
	return false
}

// fullReach returns the reach that a series has if RETAIN has never been lower.
func (b *Board) fullReach(kind int) int64 {
	d, open, earliest := b.schema.def, b.series[kind].open, int64(1)
	if d.Periods[kind].Unit != period.Round {
		earliest = b.periodAt(kind, 0)
	}
	if d.Retain != boarddef.RetainAll && open-earliest > d.Retain {
		return open - d.Retain
	}
	return earliest
}
