// Package period divides time into the periods of a board: days, weeks, months,
// quarters, years and seasons in a time zone. It is arithmetic on Unix
// milliseconds, and reads no clock.
//
// A Zone is data, stored with the board that uses it, so that newer zone rules
// cannot change a replay. Only LoadZone consults the time zone database.
package period

import (
	"bytes"
	"fmt"
	"strconv"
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
)

var unitNames = [...]string{"all", "day", "week", "month", "quarter", "year", "season"}

func (u Unit) String() string {
	if u > Season {
		return "unit " + strconv.Itoa(int(u))
	}
	return unitNames[u]
}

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
}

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

// Arguments returns the words that follow PERIOD in a definition.
func (k Kind) Arguments() []string {
	if k.Unit != Season {
		return []string{k.Unit.String()}
	}
	return []string{k.Unit.String(), midnight(k.First).Format(time.DateOnly), strconv.FormatInt(k.Days, 10)}
}

// Code encodes or decodes k. A kind that fails to decode is left as All.
func (k *Kind) Code(c *wire.Codec) {
	wire.Enum(c, &k.Unit, Season)
	wire.Int(c, &k.First)
	wire.Int(c, &k.Days)
	if c.Decoding() && !k.valid() {
		c.Check(false, "a kind of period is impossible")
		*k = Kind{}
	}
}

func (k Kind) valid() bool {
	if k.Unit == Season {
		return k.First >= firstDate && k.First <= lastDate && k.Days >= 1 && k.Days <= maxSeasonDays
	}
	return k.Unit < Season && k.First == 0 && k.Days == 0
}
