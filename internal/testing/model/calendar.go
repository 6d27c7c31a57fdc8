package model

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A kind is what a PERIOD clause says.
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

// A period has zero times where it has no bound.
type period struct {
	label      string
	start, end time.Time
}

// A calendar divides time into periods. Its dates are midnights in UTC. It
// knows no zone that skips a date.
type calendar struct{ zone *time.Location }

func newCalendar(d *definition) calendar {
	zone, err := time.LoadLocation(d.zone)
	require(err == nil, d.zone)
	return calendar{zone}
}

func (c calendar) label(k kind, date time.Time) string {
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

func (c calendar) dateAt(t time.Time) time.Time {
	year, month, day := t.In(c.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func (c calendar) firstInstant(date time.Time) time.Time {
	t := date.Add(-15 * time.Hour)
	for c.dateAt(t).Before(date) {
		t = t.Add(15 * time.Minute)
	}
	return t
}

// periodAt finds the bounds by walking the calendar until the label changes.
func (c calendar) periodAt(k kind, t time.Time) period {
	today := c.dateAt(t)
	p := period{label: c.label(k, today)}
	firstOutside := func(step int) time.Time {
		date := today
		for c.label(k, date) == p.label {
			date = date.AddDate(0, 0, step)
		}
		return date
	}
	if p.label != "all" {
		p.end = c.firstInstant(firstOutside(1))
		if p.label != "S0" {
			p.start = c.firstInstant(firstOutside(-1).AddDate(0, 0, 1))
		}
	}
	return p
}
