package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A kind is what a PERIOD clause says. Dates are midnights in UTC. The model
// knows no zone that skips a date.
type kind struct {
	unit  string
	first time.Time
	days  int
}

func parseKind(args *words) kind {
	k := kind{unit: strings.ToLower(args.next())}
	if k.unit == "season" {
		var err error
		k.first, err = time.Parse(time.DateOnly, args.next())
		k.days = args.int()
		require(err == nil && k.days > 0)
	}
	return k
}

func (k kind) label(date time.Time) string {
	switch k.unit {
	case "day":
		return date.Format(time.DateOnly)
	case "week":
		year, week := date.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case "month":
		return date.Format("2006-01")
	case "quarter":
		return fmt.Sprintf("%d-Q%d", date.Year(), (date.Month()-1)/3+1)
	case "year":
		return strconv.Itoa(date.Year())
	case "season":
		if date.Before(k.first) {
			return "S0"
		}
		return "S" + strconv.Itoa(int(date.Sub(k.first).Hours())/24/k.days+1)
	}
	return "all"
}

// A period has zero times where it has no bound.
type period struct {
	label      string
	start, end time.Time
}

func dateIn(zone *time.Location, t time.Time) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// periodAt finds the bounds by walking the calendar until the label changes.
func (k kind) periodAt(zone *time.Location, now time.Time) period {
	today := dateIn(zone, now)
	p := period{label: k.label(today)}
	firstOutside := func(step int) time.Time {
		date := today
		for k.label(date) == p.label {
			date = date.AddDate(0, 0, step)
		}
		return date
	}
	firstInstant := func(date time.Time) time.Time {
		t := date.Add(-15 * time.Hour)
		for dateIn(zone, t).Before(date) {
			t = t.Add(15 * time.Minute)
		}
		return t.In(zone)
	}
	if p.label != "all" {
		p.end = firstInstant(firstOutside(1))
		if p.label != "S0" {
			p.start = firstInstant(firstOutside(-1).AddDate(0, 0, 1))
		}
	}
	return p
}

// A series is the kept periods of one kind, newest first.
type series struct {
	kind
	tables []*table
}

func (b *board) advance(now time.Time) {
	for _, s := range b.series {
		for open := s.tables[0]; !open.end.IsZero() && !now.Before(open.end); open = s.tables[0] {
			next := &table{period: s.periodAt(b.location, open.end)}
			if b.carry > 0 {
				next.rows = b.carried(open)
			}
			b.close(open)
			s.tables = slices.Insert(s.tables, 0, next)
			if b.retain >= 0 {
				s.tables = s.tables[:min(len(s.tables), 1+b.retain)]
			}
		}
	}
}

func (b *board) close(t *table) {
	t.closed = true
	for i, r := range t.rows {
		t.rows[i].team, t.rows[i].unranked = b.teamOf[r.name], b.hidden[r.name]
	}
}

func (b *board) carried(t *table) (rows []row) {
	final := b.visible(t)
	for _, r := range t.rows {
		values := slices.Clone(r.values)
		for i := range values {
			if b.namedBy(b.carry, i) {
				values[i] = nil
			}
		}
		values[b.terms[0].field] = zero
		r.previous = find(final, r.name) + 1
		rows = append(rows, b.holding(r, values))
	}
	return rows
}

// choose returns the period that p names, and the one before it or nil.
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
	panic(refusal{"no such period"})
}

func (b *board) periods() reply {
	bound := func(t time.Time) reply {
		if t.IsZero() {
			return casetest.Nil
		}
		return casetest.String(t.Format(time.RFC3339))
	}
	var list []reply
	for _, s := range b.series {
		for _, t := range s.tables {
			list = append(list, casetest.Array(casetest.String(t.label), bound(t.start), bound(t.end), casetest.Int(len(b.visible(t)))))
		}
	}
	return casetest.Array(list...)
}
