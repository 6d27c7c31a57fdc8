package model

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A series is the kept periods of one kind, newest first. A window has none.
type series struct {
	kind
	tables []*table
	reach  int // how many periods before the newest have never been beyond RETAIN
}

func (b *board) newSeries(k kind) *series {
	t := b.now
	if t.Before(b.opens) {
		t = b.opens
	} else if reached(b.closes, t) {
		t = b.closes.Add(-time.Millisecond)
	}
	return &series{k, []*table{{definition: b.definition, period: b.calendar.periodAt(k, t)}}, b.retain}
}

// seriesOf returns the series that takes a kind's writes.
func (b *board) seriesOf(k kind) *series {
	return b.series[slices.IndexFunc(b.series, func(s *series) bool { return s.unit == k.stored() })]
}

func (s *series) retain(n int) {
	s.reach = min(s.reach, n)
	s.tables = part(s.tables, 0, 1+s.reach)
}

// advance ends periods, and makes them final, up to now.
func (b *board) advance(now time.Time) {
	b.now = now
	if old := now.Add(-b.grace); old.After(b.finalUpTo) {
		b.finalUpTo = old
	}
	for _, s := range b.series {
		for reached(s.tables[0].end, now) && b.live(s.tables[0].end) {
			b.begin(s, b.calendar.periodAt(s.kind, s.tables[0].end))
		}
		if reached(b.closes, now) && !s.tables[0].closed {
			b.close(s.tables[0])
		}
	}
	for _, t := range b.changeable() {
		if reached(b.calendar.cut(t.period).end, b.finalUpTo) {
			b.finalize(t)
		}
	}
}

// begin closes the open period of a series, and opens p.
func (b *board) begin(s *series, p period) {
	next := &table{definition: b.definition, period: p}
	if b.carry > 0 {
		next.rows = b.carried(s.tables[0])
	}
	b.close(s.tables[0])
	s.tables, s.reach = slices.Insert(s.tables, 0, next), s.reach+1
	s.retain(b.retain)
}

func (b *board) close(t *table) {
	t.closed, t.rows = true, slices.Clone(t.rows)
	for i, r := range t.rows {
		t.rows[i].team = b.teamOf[r.name]
	}
}

func (b *board) finalize(t *table) {
	t.final, t.rows = true, slices.Clone(t.rows)
	for i, r := range t.rows {
		t.rows[i].hidden = b.hidden[r.name]
	}
}

func (b *board) carried(t *table) (rows []row) {
	ranked := b.ranked(t)
	for _, r := range t.rows {
		v := r.values
		for _, f := range b.fields {
			if b.namedBy(b.carry, f) {
				v = v.with(f.name, nil)
			}
		}
		r.previous = position(ranked, r.name) + 1
		rows = append(rows, b.holding(r, v.with(b.terms[0].field, zero)))
	}
	return rows
}

var roundPattern = regexp.MustCompile(`^[Rr][1-9]\d*$`)

func roundNumber(label string) int {
	require(roundPattern.MatchString(label))
	return (&words{[]string{label[1:]}}).int()
}

// nextRound is LB.NEXT.
func (b *board) nextRound(label string) reply {
	require(b.hasKind("round") && b.live(b.now))
	s := b.seriesOf(kind{unit: "round"})
	n := roundNumber(s.tables[0].label)
	require(roundNumber(label) <= n)
	if roundNumber(label) == n {
		s.tables[0].end = b.now
		b.begin(s, period{label: "R" + strconv.Itoa(n+1), start: b.now})
		b.advance(b.now)
	}
	return casetest.String(s.tables[0].label)
}

// goBack goes through the periods of a series, newest first, and on into those
// from before the board. It adds these on trial: see tidy.
func (b *board) goBack(s *series) iter.Seq2[int, *table] {
	return func(yield func(int, *table) bool) {
		for i := 0; i <= s.reach; i++ {
			if i == len(s.tables) {
				p, exists := b.calendar.before(s.kind, s.tables[i-1].period)
				if !exists {
					return
				}
				s.tables = append(s.tables, &table{definition: b.definition, period: p, closed: true, final: reached(p.end, b.finalUpTo), onTrial: true})
			}
			if !yield(i, s.tables[i]) {
				return
			}
		}
	}
}

// tidy follows every command. It drops the periods on trial that are older than
// any row, and makes empty final periods as if they had never been written.
func (b *board) tidy() {
	for _, s := range b.series {
		for oldest := s.tables[len(s.tables)-1]; oldest.onTrial && oldest.empty(); oldest = s.tables[len(s.tables)-1] {
			s.tables = s.tables[:len(s.tables)-1]
		}
		for _, t := range s.tables {
			t.onTrial = false
			if t.final && t.empty() {
				t.definition, t.opened = b.definition, nil
			}
		}
	}
}
