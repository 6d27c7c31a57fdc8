package board

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A window is a rolling kind of period. Its series has a single period, which is always
// open, so reads treat it like any other. Its rows follow from those of the base periods
// and from the members' marks and profiles. They are therefore not saved, and whatever
// changes one of those things must update them.
type window struct {
	kind, base int
	count      int64 // of base periods
}

func (s *schema) findWindows() {
	for i, kind := range s.def.Periods {
		if kind.Rolling() {
			s.windows = append(s.windows, window{i, s.def.KindOf(kind.Base), kind.Count})
		}
	}
	s.members.findCombines(false)
	if s.teams != nil {
		s.teams.findCombines(true)
	}
}

// windowOf returns the window that a kind is, if it is one.
func (s *schema) windowOf(kind int) (w window, ok bool) {
	for _, w := range s.windows {
		if w.kind == kind {
			return w, true
		}
	}
	return w, false
}

func (b *Board) isWindow(kind int) bool { return b.schema.def.Periods[kind].Rolling() }

// firstOf returns the number of a window's first base period, which need not exist.
func (b *Board) firstOf(w window) int64 { return b.series[w.base].open - w.count + 1 }

// lastOf returns the period that decides when p ends and is final: p itself, unless it is a window.
func (b *Board) lastOf(p periodRef) periodRef {
	if w, ok := b.schema.windowOf(p.kind); ok {
		return periodRef{w.base, b.series[w.base].open}
	}
	return p
}

// startOfWindow is startOf for a window.
func (b *Board) startOfWindow(w window) int64 {
	first := periodRef{w.base, b.firstOf(w)}
	if b.schema.def.Periods[w.base].Unit != period.Round && first.n < b.periodAt(w.base, 0) {
		return b.schema.def.Opens
	}
	return b.startOf(first)
}

// storedBetween yields, newest first, the periods from first to last that are kept and can have rows.
func (s *series) storedBetween(first, last int64) iter.Seq2[int64, *periodRows] {
	return func(yield func(int64, *periodRows) bool) {
		spans, first := s.closed.Items, max(first, s.first)
		if first <= s.open && s.open <= last && !yield(s.open, &s.rows) {
			return
		}
		i, _ := s.search(last)
		for i = min(i, len(spans)-1); i >= 0 && spans[i].last >= first; i-- {
			for n := min(spans[i].last, last); n >= max(spans[i].first, first); n-- {
				if !yield(n, &spans[i].periodRows) {
					return
				}
			}
		}
	}
}

// combinersOf yields a combiner for each table of a window.
func (b *Board) combinersOf(w window) iter.Seq[*combiner] {
	return func(yield func(*combiner) bool) {
		visit := func(teams bool) bool {
			c := b.newCombiner(w, teams)
			defer c.release()
			return yield(c)
		}
		if visit(false) && b.schema.teams != nil {
			visit(true)
		}
	}
}

// followInWindows updates the windows after a write, and makes their plans say what it did there.
func (wr *writer) followInWindows() {
	b, n := wr.board, wr.member.Number
	for _, w := range b.schema.windows {
		p, base := &wr.plans[w.kind], &wr.plans[w.base]
		counts := base.applies && base.period.n >= b.firstOf(w)
		c := b.newCombiner(w, false)
		if counts && base.changed {
			p.changed = c.follow(n, base.member.old, base.member.words, base.period.n == b.series[w.base].open)
		} else if wr.writesProfile {
			p.changed = c.followMember(n) && !p.skipped
		}
		c.release()
		if counts && base.teamName.Number != table.NoNumber {
			c = b.newCombiner(w, true)
			c.follow(base.teamName.Number, base.team.old, base.team.words, false)
			c.release()
		}
		p.applies = base.applies
		p.member.find(b.schema.members, p.rows.members, &wr.member, number.Unset)
	}
}

// amendWindows updates the windows after an amendment that has changed its period.
func (wr *writer) amendWindows(a *Amendment, p *plan) {
	if !a.Teams {
		wr.board.refreshWindows(wr.member.Number, false)
	}
	wr.board.refreshWindows(p.teamName.Number, true)
}

// markWindows gives a member's rows in the windows its present mark.
func (b *Board) markWindows(n table.Row) {
	for _, w := range b.schema.windows {
		c := b.newCombiner(w, false)
		c.followMember(n)
		c.release()
	}
}

// refreshWindows updates the windows' rows of a member or a team after any change to it.
func (b *Board) refreshWindows(n table.Row, isTeam bool) {
	if n == table.NoNumber || isTeam && b.schema.teams == nil {
		return
	}
	for _, w := range b.schema.windows {
		c := b.newCombiner(w, isTeam)
		c.refresh(n)
		c.release()
	}
}

// leaveWindows deletes a member's rows from the windows, until they are refreshed.
func (b *Board) leaveWindows(member *table.Member) {
	for _, w := range b.schema.windows {
		p := &b.series[w.kind].rows
		if r, ok := p.members.Find(member); ok {
			new(b.editMembers(p)).Delete(r)
		}
	}
}

// checkWindows returns an error if a window differs from what its base periods give.
func (b *Board) checkWindows() (err error) {
	for _, w := range b.schema.windows {
		for c := range b.combinersOf(w) {
			err = cmp.Or(err, c.check())
		}
	}
	return err
}

func (c *combiner) check() error {
	rows, label := c.rows(), c.board.schema.def.Periods[c.window.kind].Name()
	for n := range rows.Each {
		c.start(n)
		texts := c.texts
		if !c.combine() || c.complete() != rows.Ranked(n) || !slices.Equal(c.row.old, c.row.words) || texts != c.texts {
			return fmt.Errorf("board: a row of %s has the words %v, and its periods give %v", label, c.row.old, c.row.words)
		}
	}
	for _, p := range c.basePeriods {
		_, base := c.tableOf(p)
		for n := range base.Each {
			if rows == nil || !rows.Has(n) {
				return fmt.Errorf("board: %s lacks a row that one of its periods has", label)
			}
		}
	}
	return nil
}
