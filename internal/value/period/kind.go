// Package period divides time into the periods of a board: days, weeks, months,
// quarters, years and seasons in a time zone, and periods of a fixed length. It is
// arithmetic on Unix milliseconds, and reads no clock.
//
// A Zone is data, stored with the board that uses it, so that newer zone rules
// cannot change a replay. Only LoadZone consults the time zone database.
package period

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Unit is what a series of periods counts in.
type Unit uint8

// The units. Their values are stored.
const (
	All Unit = iota
	Day
	Week
	Month
	Quarter
	Year
	Season
	Every // a fixed length of time
	Round // ends on command
	Last  // a rolling window over the periods of another unit
)

var unitNames = [...]string{"all", "day", "week", "month", "quarter", "year", "season", "every", "round", "last"}

func (u Unit) String() string {
	if u > Last {
		return "unit " + strconv.Itoa(int(u))
	}
	return unitNames[u]
}

// FollowsDates reports whether the unit's periods start as a date does, so that the
// zone and the start of a day set their bounds.
func (u Unit) FollowsDates() bool { return Day <= u && u <= Season }

// ParseUnit returns the unit that word names, in any letter case.
func ParseUnit(word []byte) (Unit, bool) {
	for u, name := range unitNames {
		if len(word) == len(name) && bytes.EqualFold(word, []byte(name)) {
			return Unit(u), true
		}
	}
	return All, false
}

// A Kind is one series of periods. Kinds that mean the same are equal.
type Kind struct {
	Unit Unit
	// First is the date on which season 1 starts, in days since 1970-01-01, and
	// Days is the length of a season. Both are zero for other units.
	First, Days int64
	// Minutes is the length of a period of Every.
	Minutes int64
	// Count and Base say how many periods, of which unit, a window of Last spans.
	Count int64
	Base  Unit
}

// The limits of Every and Last.
const (
	maxMinutes = 366 * 24 * 60
	maxCount   = 366
)

// Name returns the word by which a read names the kind, such as week or last7. No two
// kinds of a board have the same.
func (k Kind) Name() string {
	if k.Rolling() {
		return k.Unit.String() + strconv.FormatInt(k.Count, 10)
	}
	return k.Unit.String()
}

// Rolling reports whether the kind is a rolling window.
func (k Kind) Rolling() bool { return k.Unit == Last }

// maxSeasonDays is the length of a season that outlasts the calendar.
const maxSeasonDays = lastDate - firstDate + 1

// NewSeason returns the kind whose periods last the given number of days, from
// firstDay on, which is written as 2026-01-05.
func NewSeason(firstDay string, days int64) (Kind, error) {
	first, ok := parseDate(time.DateOnly, firstDay)
	if !ok {
		return Kind{}, fault.Invalid("a season's first day must be a date such as 2026-01-05, not " + fault.Quote(firstDay))
	}
	if days < 1 || days > maxSeasonDays {
		return Kind{}, fault.Invalid(fmt.Sprintf("a season lasts 1 to %d days, not %d", maxSeasonDays, days))
	}
	return Kind{Unit: Season, First: first, Days: days}, nil
}

// NewEvery returns the kind whose periods have a length that is written as 15m or 72h.
func NewEvery(length string) (Kind, error) {
	digits, inHours := strings.CutSuffix(strings.ToLower(length), "h")
	inMinutes := false
	if !inHours {
		digits, inMinutes = strings.CutSuffix(digits, "m")
	}
	n, err := strconv.ParseUint(digits, 10, 32)
	if inHours {
		n *= 60
	}
	kind := Kind{Unit: Every, Minutes: int64(n)}
	if err != nil || !inHours && !inMinutes || !kind.valid() {
		return Kind{}, fault.Invalid("PERIOD every needs whole minutes or hours from 1m to 8784h, such as 15m or 72h, not " + fault.Quote(length))
	}
	return kind, nil
}

// NewWindow returns the kind that ranks the last count periods of a unit together.
func NewWindow(count int64, base Unit) (Kind, error) {
	if count < 2 || count > maxCount {
		return Kind{}, fault.Invalid(fmt.Sprintf("PERIOD last spans 2 to %d periods, not %d", maxCount, count))
	}
	if base == All || base >= Last {
		return Kind{}, fault.Invalid("PERIOD last needs a kind whose periods end, such as day, not " + base.String())
	}
	return Kind{Unit: Last, Count: count, Base: base}, nil
}

// Arguments returns the words that follow PERIOD in a definition.
func (k Kind) Arguments() []string {
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	switch unit := k.Unit.String(); {
	case k.Unit == Season:
		return []string{unit, midnight(k.First).Format(time.DateOnly), count(k.Days)}
	case k.Unit == Every && k.Minutes%60 == 0:
		return []string{unit, count(k.Minutes/60) + "h"}
	case k.Unit == Every:
		return []string{unit, count(k.Minutes) + "m"}
	case k.Unit == Last:
		return []string{unit, count(k.Count), k.Base.String()}
	default:
		return []string{unit}
	}
}

// The tags of a stored kind's options. They never change.
const (
	tagMinutes = iota + 1
	tagWindow
)

// Code encodes or decodes k. A kind that fails to decode is left as All.
func (k *Kind) Code(c *wire.Codec) {
	wire.Enum(c, &k.Unit, Last)
	wire.Int(c, &k.First)
	wire.Int(c, &k.Days)
	if c.Option(tagMinutes, k.Minutes != 0) {
		wire.Int(c, &k.Minutes)
	}
	if c.Option(tagWindow, k.Count != 0) {
		wire.Int(c, &k.Count)
		wire.Enum(c, &k.Base, Last)
	}
	c.EndOptions()
	if c.Decoding() && !k.valid() {
		c.Check(false, "a kind of period is impossible")
		*k = Kind{}
	}
}

func (k Kind) valid() bool {
	switch k.Unit {
	case Season:
		return k == Kind{Unit: Season, First: k.First, Days: k.Days} &&
			k.First >= firstDate && k.First <= lastDate && k.Days >= 1 && k.Days <= maxSeasonDays
	case Every:
		return k == Kind{Unit: Every, Minutes: k.Minutes} && k.Minutes >= 1 && k.Minutes <= maxMinutes
	case Last:
		window, err := NewWindow(k.Count, k.Base)
		return err == nil && k == window
	}
	return k == Kind{Unit: k.Unit} && k.Unit < Last
}
