package boarddef

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// This file has the clauses that say when periods start, end and become final:
// PERIOD, DAYSTART, WEEKSTART, OPENS, CLOSES and GRACE.

const (
	minute       = 60_000 // milliseconds
	minutesInDay = 24 * 60
)

// Calendar returns the calendar of one of d's kinds of period.
func (d *Definition) Calendar(kind int, zone *period.Zone) period.Calendar {
	return period.Calendar{Kind: d.Periods[kind], Zone: zone, DayStart: d.DayStart * minute, WeekStart: d.WeekStart, Origin: max(d.Opens, 0)}
}

// KindOf returns the index of the first kind of period that has a unit, or -1.
func (d *Definition) KindOf(unit period.Unit) int {
	return slices.IndexFunc(d.Periods, func(k period.Kind) bool { return k.Unit == unit })
}

// GraceMillis returns GRACE in milliseconds, cut to a length that outlasts the calendar.
func (d *Definition) GraceMillis() int64 { return min(d.Grace, period.MaxTime) * 1000 }

// Period adds a kind of period, which is spelled as in LB.CREATE.
func (b *Builder) Period(kind string) {
	p := b.operands(kind, 3, "season", "every", "last")
	p.parsePeriod()
	if len(p.args) > 0 {
		b.fail(fault.Quote(kind) + " is no kind of period")
	}
}

// DayStart sets the time at which a date begins, which is spelled as 04:00.
func (b *Builder) DayStart(clock string) {
	t, err := time.Parse("15:04", clock)
	if err != nil || len(clock) != len("15:04") {
		b.fail("DAYSTART needs a time of day from 00:00 to 23:59, such as 04:00, not " + fault.Quote(clock))
	}
	b.def.DayStart = int64(t.Hour()*60 + t.Minute())
}

// WeekStart sets the first day of a week, by its English name.
func (b *Builder) WeekStart(weekday string) { b.operands(weekday, 1).parseWeekStart() }

// Opens sets when the board starts to take writes.
func (b *Builder) Opens(ms int64) {
	b.failWith(period.CheckTime("OPENS", ms))
	b.def.Opens = ms
}

// Closes sets when the board's last periods end.
func (b *Builder) Closes(ms int64) {
	b.failWith(period.CheckTime("CLOSES", ms))
	b.def.Closes = ms
}

// Grace sets how long after its end a period becomes final.
func (b *Builder) Grace(seconds int64) { b.def.Grace = b.atLeast("GRACE", 0, seconds) }

func (p *parser) parsePeriod() {
	p.clause = "PERIOD"
	kind := period.Kind{Unit: p.unit("all, day, week, month, quarter, year, season, every, round or last")}
	p.clause += " " + kind.Unit.String()
	var err error
	switch kind.Unit {
	case period.Season:
		kind, err = period.NewSeason(p.word("a first day and a number of days"), p.count(1))
	case period.Every:
		kind, err = period.NewEvery(p.word("a length, such as 15m or 72h"))
	case period.Last:
		kind, err = period.NewWindow(p.count(2), p.unit("a kind of period, as in PERIOD last 7 day"))
	}
	p.failWith(err)
	if slices.ContainsFunc(p.def.Periods, func(k period.Kind) bool { return k.Name() == kind.Name() }) {
		p.fail("PERIOD " + kind.Name() + " is given twice")
	}
	p.def.Periods = append(p.def.Periods, kind)
}

func (p *parser) unit(what string) period.Unit {
	word := p.word(what)
	unit, ok := period.ParseUnit([]byte(word))
	if !ok {
		p.fail(p.clause + " needs " + what + ", not " + fault.Quote(word))
	}
	return unit
}

func (p *parser) parseWeekStart() {
	p.clause = "WEEKSTART"
	p.def.WeekStart = period.Weekday(p.choice(period.WeekdayNames...))
}

func (p *parser) time() int64 {
	ms, err := period.ParseTime(p.clause, []byte(p.word("a time")))
	p.failWith(err)
	return ms
}

// checkSchedule applies the rules of the clauses in this file.
func (d *Definition) checkSchedule() error {
	switch {
	case d.Opens >= d.Closes:
		return fault.Invalid("OPENS must be earlier than CLOSES")
	case d.KindOf(period.Every) >= 0 && max(d.Opens, 0)%minute != 0:
		return fault.Invalid("PERIOD every counts from OPENS, which must then be a whole minute")
	case d.Carry > 0 && d.Grace > 0:
		return fault.Invalid("CARRY and GRACE exclude each other")
	}
	return nil
}

// schedule returns the arguments that give d's clauses of this file, other than PERIOD.
func (d *Definition) schedule() (args []string) {
	if d.DayStart != 0 {
		args = append(args, "DAYSTART", fmt.Sprintf("%02d:%02d", d.DayStart/60, d.DayStart%60))
	}
	if d.WeekStart != 0 {
		args = append(args, "WEEKSTART", period.WeekdayNames[d.WeekStart])
	}
	if d.Opens != period.Always {
		args = append(args, "OPENS", period.UTC.Format(d.Opens))
	}
	if d.Closes != period.Never {
		args = append(args, "CLOSES", period.UTC.Format(d.Closes))
	}
	if d.Grace != 0 {
		args = append(args, "GRACE", strconv.FormatInt(d.Grace, 10))
	}
	return args
}

func (d *Definition) codeSchedule(c *wire.Codec) {
	option := func(tag int64, v *int64, absent, most int64) {
		if c.Option(tag, *v != absent) {
			wire.Int(c, v)
			c.Check(0 <= *v && *v <= most, "a board's schedule is impossible")
		}
	}
	option(tagDayStart, &d.DayStart, 0, minutesInDay-1)
	if c.Option(tagWeekStart, d.WeekStart != 0) {
		wire.Enum(c, &d.WeekStart, period.Weekday(len(period.WeekdayNames)-1))
	}
	option(tagOpens, &d.Opens, period.Always, period.MaxTime)
	option(tagCloses, &d.Closes, period.Never, period.MaxTime)
	option(tagGrace, &d.Grace, 0, period.Never)
}
