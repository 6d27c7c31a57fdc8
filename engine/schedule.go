package engine

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A PeriodKind is how long each of a series of periods lasts.
type PeriodKind string

// The kinds of period, with [Season], [Every], [Round] and [Last].
const (
	AllTime PeriodKind = "all"
	Day     PeriodKind = "day"
	Week    PeriodKind = "week" // Monday to Sunday, but for [Definition.WeekStart]
	Month   PeriodKind = "month"
	Quarter PeriodKind = "quarter"
	Year    PeriodKind = "year"
)

// Season lasts that many calendar days at a time, from a first day such as
// "2026-01-05".
func Season(firstDay string, days int) PeriodKind {
	return PeriodKind(fmt.Sprintf("season %s %d", firstDay, days))
}

// Round is the kind of period that [Board.NextRound] ends. Its labels are R1, R2 and so on.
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

// A Retention is how many closed periods a board keeps.
type Retention struct {
	limited bool
	periods int
}

// RetainLast keeps that many closed periods of each kind, which may be 0.
func RetainLast(periods int) Retention { return Retention{true, periods} }

// Periods returns how many closed periods are kept, unless there is no limit.
func (r Retention) Periods() (periods int, limited bool) { return r.periods, r.limited }

// MarshalText writes the number of periods, or nothing if there is no limit.
func (r Retention) MarshalText() ([]byte, error) {
	if !r.limited {
		return nil, nil
	}
	return []byte(strconv.Itoa(r.periods)), nil
}

// UnmarshalText reads what MarshalText writes.
func (r *Retention) UnmarshalText(text []byte) error {
	periods, err := strconv.Atoi(string(text))
	if err != nil && len(text) > 0 {
		return fault.Invalid("a retention is a number of periods, not " + fault.Quote(text))
	}
	*r = Retention{len(text) > 0, periods}
	return nil
}

// UnmarshalJSON reads a string as UnmarshalText does. It ignores {}, which the first release wrote.
func (r *Retention) UnmarshalJSON(data []byte) error { return unmarshalString(data, r) }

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
	if d.WeekStart != nil {
		b.WeekStart(d.WeekStart.String())
	}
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
	d.DayStart, d.Grace = time.Duration(stored.DayStart)*time.Minute, wholeSeconds(stored.Grace)
	d.WeekStart = new((time.Monday + time.Weekday(stored.WeekStart)) % 7)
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
