package engine

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// Round is the kind of period that [Board.Next] ends. Its labels are R1, R2 and so on.
const Round PeriodKind = "round"

// Every is the kind of period with a fixed length: whole minutes, up to 8,784 hours.
// Its periods count from [Definition.Opens], or else from 1970.
func Every(length time.Duration) PeriodKind {
	switch {
	case length%time.Hour == 0:
		return PeriodKind(fmt.Sprintf("every %dh", length/time.Hour))
	case length%time.Minute == 0:
		return PeriodKind(fmt.Sprintf("every %dm", length/time.Minute))
	}
	return PeriodKind("every " + length.String()) // which is refused
}

// A WeekStart is the day on which weeks begin. The zero value is Monday.
type WeekStart struct{ day period.Weekday }

// WeeksFrom makes weeks begin on a day.
func WeeksFrom(day time.Weekday) WeekStart { return WeekStart{period.Weekday((day%7 + 13) % 7)} }

func (d *Definition) buildSchedule(b *boarddef.Builder) error {
	switch {
	case d.Grace%time.Second != 0:
		return fault.Invalid("Grace is a whole number of seconds, not " + d.Grace.String())
	case d.DayStart%time.Minute != 0:
		return fault.Invalid("DayStart is a whole number of minutes, not " + d.DayStart.String())
	}
	for _, kind := range d.Periods {
		b.Period(string(kind))
	}
	b.DayStart(fmt.Sprintf("%02d:%02d", d.DayStart/time.Hour, d.DayStart%time.Hour/time.Minute))
	b.WeekStart(period.WeekdayNames[d.WeekStart.day])
	b.Grace(int64(d.Grace / time.Second))
	if !d.Opens.IsZero() {
		b.Opens(millisOf(d.Opens))
	}
	if !d.Closes.IsZero() {
		b.Closes(millisOf(d.Closes))
	}
	return nil
}

// addSchedule adds to d what a board's definition says of its periods.
func (d *Definition) addSchedule(stored *boarddef.Definition) {
	for _, kind := range stored.Periods {
		d.Periods = append(d.Periods, PeriodKind(strings.Join(kind.Arguments(), " ")))
	}
	d.DayStart, d.WeekStart, d.Grace = time.Duration(stored.DayStart)*time.Minute, WeekStart{stored.WeekStart}, wholeSeconds(stored.Grace)
	d.Opens, d.Closes = timeOf(stored.Opens), timeOf(stored.Closes)
}

func wholeSeconds(seconds int64) time.Duration {
	return time.Duration(min(seconds, int64(math.MaxInt64/time.Second))) * time.Second
}

// millisOf returns t in Unix milliseconds, or -1 if it is far out of a board's range.
func millisOf(t time.Time) int64 {
	if year := t.Year(); year < 0 || year > 10_000 {
		return -1
	}
	return t.UnixMilli()
}

// timeOf returns a bound in UTC, or the zero time if there is none.
func timeOf(ms int64) time.Time {
	if ms == period.Always || ms == period.Never {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}
