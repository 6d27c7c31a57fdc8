package period

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Calendar numbers the periods of one kind in one zone. Consecutive periods
// have consecutive numbers, and every instant is in exactly one period.
//
// It cannot know when rounds end, and sees only the first. A rolling window has one
// period, like All.
type Calendar struct {
	Kind Kind
	Zone *Zone

	DayStart  int64   // milliseconds after midnight
	WeekStart Weekday // the first day of a week
	Origin    int64   // the instant from which Every counts
}

// everyLayout is the label of a period of Every.
const everyLayout = "2006-01-02T15:04Z"

// At returns the number of the period that holds the instant ms. It never
// decreases as ms grows. All is always 0, season Sn is n, and round Rn is n.
func (c Calendar) At(ms int64) int64 {
	switch c.Kind.Unit {
	case All, Last:
		return 0
	case Round:
		return 1
	case Every:
		return floorDiv(ms-c.Origin, c.Kind.Minutes*minute)
	}
	return c.holding(c.Zone.dateAt(ms, c.DayStart))
}

// holding returns the number of the period that holds date.
func (c Calendar) holding(date int64) int64 {
	switch c.Kind.Unit {
	case Day:
		return c.Zone.dayNumber(date)
	case Week:
		return weekOf(date - c.WeekStart.fromMonday())
	case Month:
		return monthOf(date)
	case Quarter:
		return floorDiv(monthOf(date), 3)
	case Year:
		return floorDiv(monthOf(date), 12)
	case Season:
		if days := c.Zone.dayNumber(date) - c.Zone.dayNumber(c.Kind.First); days >= 0 {
			return days/c.Kind.Days + 1
		}
	}
	return 0
}

// firstDate returns the date on which period n starts, if it has one.
func (c Calendar) firstDate(n int64) (date int64, ok bool) {
	// No period is shorter than a day, and within this range nothing overflows.
	if n < -maxSeasonDays || n > maxSeasonDays {
		return 0, false
	}
	switch unit := c.Kind.Unit; {
	case unit == Day:
		date = c.Zone.dateOfDay(n)
	case unit == Week:
		date = mondayOf(n) + c.WeekStart.fromMonday()
	case unit == Month:
		date = firstOfMonth(n)
	case unit == Quarter:
		date = firstOfMonth(n * 3)
	case unit == Year:
		date = firstOfMonth(n * 12)
	case unit == Season && n > 0:
		date = c.Zone.dateOfDay(c.Zone.dayNumber(c.Kind.First) + (n-1)*c.Kind.Days)
	default:
		return 0, false
	}
	return date, date >= firstDate && date <= lastDate
}

// Start returns the first instant of period n. All and S0 have no such bound,
// nor has a period that starts outside the years 0 to 9999.
func (c Calendar) Start(n int64) (ms int64, bounded bool) {
	if c.Kind.Unit == Every {
		if n <= c.At(firstDate*day) || n > c.At(MaxTime+day) {
			return 0, false
		}
		return c.Origin + n*c.Kind.Minutes*minute, true
	}
	date, ok := c.firstDate(n)
	if !ok {
		return 0, false
	}
	return c.Zone.firstInstant(date, c.DayStart), true
}

// End returns the first instant after period n. All has no such bound, nor has
// a period that outlasts the year 9999.
func (c Calendar) End(n int64) (ms int64, bounded bool) { return c.Start(n + 1) }

// Label returns the name of period n, such as 2019-W05. A period outside the
// years 0 to 9999 has none.
func (c Calendar) Label(n int64) string {
	date, ok := c.firstDate(n)
	t := midnight(date)
	switch unit := c.Kind.Unit; {
	case unit == All || unit == Last:
		return c.Kind.Name()
	case unit == Round:
		return "R" + strconv.FormatInt(n, 10)
	case unit == Every:
		return c.labelOfEvery(n)
	case unit == Season:
		return "S" + strconv.FormatInt(n, 10)
	case !ok:
		return ""
	case unit == Day:
		return t.Format(time.DateOnly)
	case unit == Week:
		year, week := midnight(date + 3).ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	case unit == Month:
		return t.Format("2006-01")
	case unit == Quarter:
		return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3)
	}
	return t.Format("2006")
}

func (c Calendar) labelOfEvery(n int64) string {
	start, ok := c.Start(n)
	if !ok {
		return ""
	}
	return time.UnixMilli(start).UTC().Format(everyLayout)
}

// ParseLabel returns the number of the period that has this label, in any
// letter case.
func (c Calendar) ParseLabel(label []byte) (n int64, ok bool) {
	if len(label) == 0 || len(label) > len(everyLayout) {
		return 0, false
	}
	// Whatever is malformed or impossible, such as a 53rd week in a year of 52
	// or a date that the zone skips, reads as a period with another label.
	n = c.guess(string(label))
	want := c.Label(n)
	return n, len(want) == len(label) && strings.EqualFold(want, string(label))
}

// guess returns the number of the period that label names, if it names one.
func (c Calendar) guess(label string) int64 {
	var parts [3]int64
	separator := func(r rune) bool { return r < '0' || r > '9' }
	for i, digits := range strings.FieldsFunc(label, separator) {
		parts[min(i, 2)], _ = strconv.ParseInt(digits, 10, 32)
	}
	january := min(parts[0], 9999) * 12
	switch c.Kind.Unit {
	case Day:
		return c.holding(firstOfMonth(january+parts[1]-1) + parts[2] - 1)
	case Week:
		return weekOf(firstOfMonth(january)+3) + parts[1] - 1 // week 1 holds 4 January
	case Month:
		return january + parts[1] - 1
	case Quarter:
		return january/3 + parts[1] - 1
	case Year, Season:
		return parts[0]
	case Round:
		return max(parts[0], 1)
	case Every:
		start, _ := time.Parse(everyLayout, strings.ToUpper(label))
		return c.At(start.UnixMilli())
	}
	return 0
}
