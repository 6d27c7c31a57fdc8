package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A timeReader reads the cells of --at, and tells whether the board would take a write at that time.
type timeReader struct {
	def      *boarddef.Definition
	zone     *period.Zone
	location *time.Location
	now      int64 // on the server
}

func newTimeReader(def *boarddef.Definition, serverClock string) (*timeReader, error) {
	r := &timeReader{def: def}
	var errs [3]error
	r.now, errs[0] = period.ParseTime("LB.CLOCK", []byte(serverClock))
	r.zone, errs[1] = period.LoadZone(def.Zone)
	r.location, errs[2] = time.LoadLocation(def.Zone)
	return r, errors.Join(errs[:]...)
}

var (
	// dateAndRest matches a date in numbers, in any order, and what follows it.
	dateAndRest = regexp.MustCompile(`^(\d{1,4})([-/.])(\d{1,2})[-/.](\d{1,4})(?:(?:T|,? +)(.+))?$`)
	// Fewer digits are more likely seconds, or a spreadsheet's count of days.
	unixMillis = regexp.MustCompile(`^\d{12,15}$`)

	clockLayouts  = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	offsetLayouts = []string{"", "Z07:00", "Z0700", "Z07"}
)

// read returns the Unix milliseconds of a cell. A date alone stands for the start of the board's day.
func (r *timeReader) read(cell string) (int64, error) {
	text := strings.ToUpper(strings.Join(strings.Fields(inASCII(cell)), " "))
	if unixMillis.MatchString(text) {
		return strconv.ParseInt(text, 10, 64)
	}
	parts := dateAndRest.FindStringSubmatch(text)
	if parts == nil {
		return 0, errNoTime(cell)
	}
	date, err := isoDate(parts[1], parts[2], parts[3], parts[4], cell)
	if err != nil {
		return 0, err
	}
	if parts[5] == "" {
		days := r.def.Calendar(0, r.zone)
		days.Kind = period.Kind{Unit: period.Day}
		n, ok := days.ParseLabel([]byte(date))
		if start, bounded := days.Start(n); ok && bounded {
			return start, nil
		}
		return 0, errNoTime(cell)
	}
	text = date + " " + strings.Replace(strings.ReplaceAll(parts[5], " ", ""), "UTC", "Z", 1)
	for _, clock := range clockLayouts {
		for _, offset := range offsetLayouts {
			switch t, err := time.Parse(time.DateOnly+" "+clock+offset, text); {
			case err != nil:
			case offset == "":
				return r.inZone(t, cell)
			default:
				return t.UnixMilli(), nil
			}
		}
	}
	return 0, errNoTime(cell)
}

// inZone returns when the clocks of the board's zone show what wall shows in UTC. On a
// day on which they change, they may never show it, or show it twice.
func (r *timeReader) inZone(wall time.Time, cell string) (int64, error) {
	var readings []int64
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(r.location).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second).In(r.location)
		if _, actual := t.Zone(); actual == offset {
			readings = append(readings, t.UnixMilli())
		}
	}
	if readings == nil {
		return 0, fmt.Errorf("the clocks of %s skip %s: correct it, or add its offset from UTC", r.def.Zone, fault.Quote(cell))
	}
	first, last := readings[0], readings[len(readings)-1]
	if first != last && !r.inSamePeriods(first, last) {
		return 0, fmt.Errorf("%s could be %s or %s: add its offset from UTC", fault.Quote(cell), r.zone.Format(first), r.zone.Format(last))
	}
	return first, nil
}

func (r *timeReader) inSamePeriods(a, b int64) bool {
	for i, kind := range r.def.Periods {
		if c := r.def.Calendar(i, r.zone); !kind.Rolling() && c.At(a) != c.At(b) {
			return false
		}
	}
	return true
}

func errNoTime(cell string) error {
	return fmt.Errorf("%s is not a time: write 2026-03-04, 2026-03-04 18:30, RFC 3339 or Unix milliseconds", fault.Quote(cell))
}

// isoDate puts the numbers of a date in the order year, month, day. Before the year, points
// mean that the day is first. With other separators the numbers must leave no doubt.
func isoDate(first, separator, second, third, cell string) (string, error) {
	a, _ := strconv.Atoi(first) // dateAndRest has matched digits
	b, _ := strconv.Atoi(second)
	c, _ := strconv.Atoi(third)
	format := func(year, month, day int) string { return fmt.Sprintf("%04d-%02d-%02d", year, month, day) }
	switch {
	case len(first) == 4:
		return format(a, b, c), nil
	case len(third) != 4:
		return "", fmt.Errorf("%s has no year of four digits", fault.Quote(cell))
	case separator == "." || a > 12 || a == b:
		return format(c, b, a), nil
	case b > 12:
		return format(c, a, b), nil
	}
	return "", fmt.Errorf("%s is ambiguous, and could be %s or %s: write dates with the year first", fault.Quote(cell), format(c, a, b), format(c, b, a))
}

// judge returns an error if the board would refuse a write at a time. Otherwise it
// returns a kind of period that would skip the write, if there is one.
func (r *timeReader) judge(ms int64) (skippedBy string, err error) {
	const maxAhead = time.Minute
	shown := r.zone.Format(min(ms, period.MaxTime))
	switch at := min(ms, r.now); {
	case ms < 0:
		return "", fmt.Errorf("%s is before 1970", shown)
	case ms > r.now+maxAhead.Milliseconds():
		return "", fmt.Errorf("%s is ahead of the server's time, %s", shown, r.zone.Format(r.now))
	case at < r.def.Opens || at >= r.def.Closes:
		return "", fmt.Errorf("%s is outside the board's OPENS and CLOSES", shown)
	}
	taken := false
	for i, kind := range r.def.Periods {
		switch {
		case kind.Rolling():
		case r.takes(r.def.Calendar(i, r.zone), ms):
			taken = true
		default:
			skippedBy = cmp.Or(skippedBy, kind.Name())
		}
	}
	if !taken {
		return "", fmt.Errorf("the periods of %s are final or beyond RETAIN: give the board a longer GRACE, or use --amend", shown)
	}
	return skippedBy, nil
}

// takes reports whether the period that holds a time is kept and not final. Only the server knows that of a round.
func (r *timeReader) takes(c period.Calendar, ms int64) bool {
	n, end := c.At(ms), r.def.Closes
	if next, bounded := c.End(n); bounded {
		end = min(end, next)
	}
	kept := r.def.Retain == boarddef.RetainAll || c.At(min(r.now, r.def.Closes-1))-n <= r.def.Retain
	return kept && end > r.now-r.def.GraceMillis()
}

// readTime fills in the time of a record that makes a row. A profile alone takes none.
func (r *records) readTime(rec *record) {
	column := r.layout.at
	if column == absent {
		rec.refuse(absent, "the line has no key "+fault.Quote(r.im.At)+" for --at")
		return
	}
	cell := rec.text(column, boarddef.MaxText)
	ms, err := r.im.times.read(cell)
	if err == nil {
		rec.skippedBy, err = r.im.times.judge(ms)
	}
	switch {
	case strings.TrimSpace(cell) == "":
		rec.refuse(column, "the time is missing for "+fault.Quote(rec.member))
	case err != nil:
		rec.refuse(column, err.Error())
	}
	rec.at = strconv.FormatInt(ms, 10)
}
