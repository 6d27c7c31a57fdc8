package board

import (
	"slices"
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Rounds end on command, so no calendar knows their bounds. Their series has them.

// roundAt returns the round that holds an instant, or else the last that RETAIN has dropped.
func (s *series) roundAt(ms int64) int64 {
	ended := sort.Search(len(s.ends), func(i int) bool { return s.ends[i] > ms })
	return s.open - int64(len(s.ends)-ended)
}

// endOfRound returns when a round has ended, if s has that on record.
func (s *series) endOfRound(n int64) (ms int64, known bool) {
	i := int64(len(s.ends)) - (s.open - n)
	if i < 0 || n >= s.open {
		return 0, false
	}
	return s.ends[i], true
}

// endsNeeded returns how many ends a series of rounds holds: one for each kept round but R1.
func (s *series) endsNeeded() int64 { return s.open - max(s.first-1, 1) }

// PlanNext checks the label of LB.NEXT. It reports whether that is the open round's, so
// that EndRound must follow, and returns the label of the round that is open afterwards.
func (b *Board) PlanNext(label []byte) (ends bool, open string, err error) {
	kind := b.schema.def.KindOf(period.Round)
	if kind < 0 {
		return false, "", fault.Invalid("LB.NEXT needs a board with rounds: create it with PERIOD round")
	}
	p := periodRef{kind, b.series[kind].open}
	n, ok := b.calendar(kind).ParseLabel(label)
	switch {
	case !ok:
		return false, "", fault.Invalid(fault.Quote(label) + " is not the label of a round: the open one is " + b.label(p))
	case b.phase != running:
		return false, "", b.checkRunning(b.phase)
	case n > p.n:
		return false, "", b.checkKept(periodRef{kind, n}, label)
	case n == p.n:
		return true, b.label(periodRef{kind, n + 1}), nil
	}
	return false, b.label(p), nil
}

// RoundCost returns about how many rows EndRound would have to handle.
func (b *Board) RoundCost() int {
	if kind := b.schema.def.KindOf(period.Round); kind >= 0 {
		return b.advanceCost(kind, b.series[kind].open+1)
	}
	return 0
}

// EndRound ends the open round, and opens the next.
func (b *Board) EndRound(now int64) {
	kind := b.schema.def.KindOf(period.Round)
	s := &b.series[kind]
	s.ends = append(s.ends, now)
	b.advance(kind, s.open+1, wire.Level2)
	b.age(now)
	b.sweepSoon()
}

// roundsPossible reports whether the ends of rounds that were loaded at the time now fit the board.
func (b *Board) roundsPossible(s *series, now int64) bool {
	impossible := func(end int64) bool { return end < 0 || end > now || b.phaseAt(end) != running }
	return s.first == s.reach && s.open < period.MaxTime && int64(len(s.ends)) == s.endsNeeded() && slices.IsSorted(s.ends) && !slices.ContainsFunc(s.ends, impossible)
}
