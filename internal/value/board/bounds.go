package board

import (
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// calendar returns the calendar of one of the board's kinds of period.
func (b *Board) calendar(kind int) period.Calendar { return b.schema.def.Calendar(kind, b.zone) }

func (b *Board) label(p periodRef) string { return b.calendar(p.kind).Label(p.n) }

// Zone returns the rules by which the board's periods end.
func (b *Board) Zone() *period.Zone { return b.zone }

// SetZone replaces those rules with others that agree with them so far.
func (b *Board) SetZone(zone *period.Zone) { b.zone = zone }

// periodAt returns the number of the period that holds an instant. Outside OPENS and
// CLOSES that is the first period or the last, and before 1970 the one that holds its eve.
func (b *Board) periodAt(kind int, ms int64) int64 {
	d := b.schema.def
	if d.Periods[kind].Unit == period.Round {
		return b.series[kind].roundAt(ms)
	}
	return b.calendar(kind).At(min(max(ms, d.Opens, -1), d.Closes-1))
}

// startOf returns when a period starts, cut to OPENS, or period.Always.
func (b *Board) startOf(p periodRef) int64 {
	if w, ok := b.schema.windowOf(p.kind); ok {
		return b.startOfWindow(w)
	}
	start, bounded := b.calendar(p.kind).Start(p.n)
	if !bounded {
		start, bounded = b.series[p.kind].endOfRound(p.n - 1)
	}
	if !bounded {
		start = period.Always
	}
	return max(start, b.schema.def.Opens)
}

// endOf returns when a period ends, cut to CLOSES, or period.Never.
func (b *Board) endOf(p periodRef) int64 {
	p = b.lastOf(p)
	end, bounded := b.calendar(p.kind).End(p.n)
	if !bounded {
		end, bounded = b.series[p.kind].endOfRound(p.n)
	}
	if !bounded {
		end = period.Never
	}
	return min(end, b.schema.def.Closes)
}
