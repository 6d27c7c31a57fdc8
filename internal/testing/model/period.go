package model

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A series is the kept periods of one kind, newest first.
type series struct {
	kind
	tables []*table
}

func (b *board) newSeries(k kind) *series {
	return &series{k, []*table{{definition: b.definition, period: b.calendar.periodAt(k, b.now)}}}
}

// current returns the period that a read sees unless it names another.
func (b *board) current() *table { return b.series[0].tables[0] }

func (b *board) advance(now time.Time) {
	b.now = now
	for _, s := range b.series {
		for open := s.tables[0]; !open.end.IsZero() && !now.Before(open.end); open = s.tables[0] {
			next := &table{definition: b.definition, period: b.calendar.periodAt(s.kind, open.end)}
			if b.carry > 0 {
				next.rows = b.carried(open)
			}
			b.close(open)
			s.tables = part(slices.Insert(s.tables, 0, next), 0, 1+b.retain)
		}
	}
}

func (b *board) close(t *table) {
	t.closed, t.rows = true, slices.Clone(t.rows)
	for i, r := range t.rows {
		t.rows[i].team, t.rows[i].hidden = b.teamOf[r.name], b.hidden[r.name]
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

// choose returns the period that p names and the one before it, or nil for each
// that is not kept.
func (b *board) choose(p string) (chosen, before *table) {
	for _, s := range b.series {
		for i, t := range s.tables {
			if strings.EqualFold(p, t.label) || strings.EqualFold(p, s.unit+":-"+strconv.Itoa(i)) || i == 0 && strings.EqualFold(p, s.unit) {
				if i+1 < len(s.tables) {
					before = s.tables[i+1]
				}
				return t, before
			}
		}
	}
	return nil, nil
}

func (b *board) periods() reply {
	bound := func(t time.Time) reply {
		if t.IsZero() {
			return casetest.Nil
		}
		return casetest.String(t.In(b.calendar.zone).Format(time.RFC3339))
	}
	var list []reply
	for _, t := range b.kept() {
		list = append(list, casetest.Array(casetest.String(t.label), bound(t.start), bound(t.end), casetest.Int(len(b.ranked(t)))))
	}
	return casetest.Array(list...)
}
