package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
)

const day = 24 * time.Hour

var epoch = time.Unix(0, 0)

// A period has zero times where it has no bound. OPENS and CLOSES do not cut it.
type period struct {
	label      string
	start, end time.Time
}

// A calendar divides time into periods. Its dates are midnights in UTC.
type calendar struct {
	*definition
	location *time.Location
	skipped  []time.Time // the dates that the zone leaves out
}

func newCalendar(d *definition) calendar {
	location, err := time.LoadLocation(d.zone)
	require(err == nil, d.zone)
	c := calendar{definition: d, location: location}
	for _, shift := epoch.In(location).ZoneBounds(); !shift.IsZero() && shift.Year() < 2030; _, shift = shift.ZoneBounds() {
		next := c.clockAt(shift.Add(-time.Second)).Truncate(day).Add(day)
		if c.clockAt(shift).Truncate(day).After(next) {
			c.skipped = append(c.skipped, next)
		}
	}
	return c
}

// clockAt returns what the zone's clocks show, as a time in UTC.
func (c calendar) clockAt(t time.Time) time.Time {
	_, offset := t.In(c.location).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstInstant looks for the start of a date in long strides, and then in short ones.
func (c calendar) firstInstant(date time.Time) time.Time {
	start := date.Add(c.dayStart)
	t := start.Add(-15 * time.Hour)
	for c.clockAt(t).Before(start) {
		t = t.Add(15 * time.Minute)
	}
	for !c.clockAt(t.Add(-time.Minute)).Before(start) {
		t = t.Add(-time.Minute)
	}
	return t
}

func (c calendar) dateAt(t time.Time) time.Time {
	date := c.clockAt(t).Truncate(day).Add(day)
	for t.Before(c.firstInstant(date)) {
		date = date.Add(-day)
	}
	return date
}

func (c calendar) label(k kind, date time.Time) string {
	if slices.ContainsFunc(c.skipped, date.Equal) {
		date = date.Add(-day)
	}
	switch k.unit {
	case "day":
		return date.Format(time.DateOnly)
	case "week":
		for date.Weekday() != c.weekStart {
			date = date.Add(-day)
		}
		year, week := date.Add(3 * day).ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case "month":
		return date.Format("2006-01")
	case "quarter":
		return fmt.Sprintf("%d-Q%d", date.Year(), (date.Month()-1)/3+1)
	case "year":
		return strconv.Itoa(date.Year())
	}
	if date.Before(k.first) {
		return "S0"
	}
	skipped := where(c.skipped, func(d time.Time) bool { return !d.Before(k.first) && d.Before(date) })
	return "S" + strconv.Itoa((int(date.Sub(k.first)/day)-len(skipped))/k.days+1)
}

// periodAt returns the period that holds t or, of rounds, the first.
func (c calendar) periodAt(k kind, t time.Time) period {
	switch k.unit {
	case "all":
		return period{label: "all"}
	case "round":
		return period{label: "R1"}
	case "every":
		since := t.UnixMilli() - cmp.Or(c.opens, epoch).UnixMilli()
		start := t.Add(-time.Duration(since%k.length.Milliseconds()) * time.Millisecond)
		return period{start.UTC().Format("2006-01-02T15:04Z"), start, start.Add(k.length)}
	}
	return c.periodOn(k, c.dateAt(t))
}

// periodOn finds the bounds by walking the calendar until the label changes.
func (c calendar) periodOn(k kind, today time.Time) period {
	p := period{label: c.label(k, today)}
	firstOutside := func(step time.Duration) time.Time {
		date := today
		for c.label(k, date) == p.label {
			date = date.Add(step)
		}
		return date
	}
	p.end = c.firstInstant(firstOutside(day))
	if p.label != "S0" {
		p.start = c.firstInstant(firstOutside(-day).Add(day))
	}
	return p
}

// before returns the period before p, if the calendar can tell and there is one.
func (c calendar) before(k kind, p period) (earlier period, exists bool) {
	if k.unit == "round" || !p.start.After(cmp.Or(c.opens, epoch)) {
		return period{}, false
	}
	return c.periodAt(k, p.start.Add(-time.Millisecond)), true
}

// cut returns p as far as it lies between OPENS and CLOSES.
func (c calendar) cut(p period) period {
	if p.start.Before(c.opens) {
		p.start = c.opens
	}
	if !c.closes.IsZero() && (p.end.IsZero() || p.end.After(c.closes)) {
		p.end = c.closes
	}
	return p
}

// reached reports whether a bound is set, and no later than t.
func reached(bound, t time.Time) bool { return !bound.IsZero() && !t.Before(bound) }

// live reports whether t lies between OPENS and CLOSES.
func (d *definition) live(t time.Time) bool { return !t.Before(d.opens) && !reached(d.closes, t) }
