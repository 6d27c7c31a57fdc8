package model

import (
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// newest returns the open period of a kind, or the one that stands in for it.
func (b *board) newest(k kind) *table {
	if k.rolling() {
		return b.window(k)
	}
	return b.seriesOf(k).tables[0]
}

// current returns the period that a read sees unless it names another.
func (b *board) current() *table { return b.newest(b.kinds[0]) }

// named reports whether p names the period that is i before the newest.
func (s *series) named(p string, i int) bool {
	return strings.EqualFold(p, s.tables[i].label) || strings.EqualFold(p, s.unit+":-"+strconv.Itoa(i)) || i == 0 && strings.EqualFold(p, s.unit)
}

// choose returns the period that p names and the one before it, or nil for each
// that is not kept.
func (b *board) choose(p string) (chosen, before *table) {
	for _, k := range b.kinds {
		if k.rolling() && strings.EqualFold(p, k.name()) {
			return b.window(k), nil
		}
	}
	for _, s := range b.series {
		for i, t := range s.tables {
			if s.named(p, i) {
				if i+1 < len(s.tables) {
					before = s.tables[i+1]
				}
				return t, before
			}
		}
	}
	return nil, nil
}

// periods is LB.PERIODS.
func (b *board) periods(args *words) reply {
	only, onlyFinal, count, limited := "", false, many, false
	for args.more() {
		switch args.keyword() {
		case "KIND":
			only = strings.ToLower(args.next())
			require(b.hasKind(only))
		case "FINAL":
			onlyFinal = true
		case "COUNT":
			count, limited = args.count(), true
		default:
			require(false)
		}
	}
	var list []reply
	for _, k := range where(b.kinds, func(k kind) bool { return only == "" || only == k.name() }) {
		tables := b.seriesOf(k).tables
		if k.rolling() {
			tables = tables[:1]
		}
		for _, t := range where(tables, func(t *table) bool { return t.final || !onlyFinal }) {
			if k.rolling() {
				t = b.window(k)
				t.start = b.windowStart(k)
			}
			list = append(list, b.printPeriod(t))
		}
	}
	require(limited || !b.hasKind("every") || len(list) <= 100_000, "COUNT")
	return casetest.Array(part(list, 0, count)...)
}

func (b *board) printPeriod(t *table) reply {
	bound := func(t time.Time) reply {
		if t.IsZero() {
			return casetest.Nil
		}
		return casetest.String(t.In(b.calendar.location).Format(time.RFC3339Nano))
	}
	p := b.calendar.cut(t.period)
	return casetest.Array(casetest.String(p.label), bound(p.start), bound(p.end), casetest.Int(len(b.ranked(t))))
}
