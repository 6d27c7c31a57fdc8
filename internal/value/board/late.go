package board

import (
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// maxAhead is how many milliseconds a client's clock may be ahead of the server's.
const maxAhead = 60_000

// checkAt refuses the AT of a write if it is no time, or lies too far ahead.
func (w *Write) checkAt(now int64) error {
	switch {
	case !w.HasAt:
		return nil
	case w.At > now+maxAhead && w.At <= period.MaxTime:
		return fault.Invalid("AT " + period.UTC.Format(w.At) + " is more than 60 seconds ahead of the server's time, " + period.UTC.Format(now))
	}
	return period.CheckTime("AT", w.At)
}

// aim points the plans at the periods that take a write. It returns an error if none does.
func (wr *writer) aim(w *Write, now int64) error {
	b := wr.board
	switch {
	case w.HasAt && w.At < now:
		return wr.aimAt(w.At)
	case b.phase != running && !wr.onlyProfile():
		return b.checkRunning(b.phase)
	}
	return nil
}

func (wr *writer) aimAt(ms int64) error {
	b, taken := wr.board, false
	if err := b.checkRunning(b.phaseAt(ms)); err != nil {
		return err
	}
	for kind := range b.series {
		p, at := &wr.plans[kind], periodRef{kind, b.periodAt(kind, ms)}
		p.aimAt(b, at)
		if b.isFinal(at) || at.n < b.series[kind].reach {
			p.skip(b)
		}
		taken = taken || !p.skipped && !p.window
	}
	for _, w := range b.schema.windows {
		if wr.plans[w.base].skipped {
			wr.plans[w.kind].skip(b)
		}
	}
	if !taken {
		return fault.New(fault.ErrNotOpen, "every period that holds "+b.zone.Format(ms)+
			" is final or beyond RETAIN: GRACE keeps a period open to late writes, and LB.AMEND corrects a final one")
	}
	return nil
}

// aimAt makes p a plan for a period, which need not be stored yet.
func (p *plan) aimAt(b *Board, at periodRef) {
	p.period, p.open, p.skipped, p.rows = at, b.isOpen(at), false, b.storedRows(at)
	p.window = b.isWindow(at.kind)
	if p.rows == nil {
		p.rows = &b.schema.noRows
	}
}

// skip makes p the plan of a kind that takes no part in the write. It finds no row.
func (p *plan) skip(b *Board) { p.open, p.skipped, p.rows = false, true, &b.schema.noRows }
