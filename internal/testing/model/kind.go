package model

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A kind is what a PERIOD clause says.
type kind struct {
	unit   string
	first  time.Time     // a season's date
	days   int           // of a season
	length time.Duration // of every
	n      int           // how many periods a window spans
	base   string        // the unit of those periods
}

func parseKind(args *words) kind {
	k := kind{unit: strings.ToLower(args.next())}
	switch k.unit {
	case "season":
		var err error
		k.first, err = time.Parse(time.DateOnly, args.next())
		k.days = args.intBetween(1, many)
		require(err == nil)
	case "every":
		text := strings.ToLower(args.next())
		unit := strings.TrimLeft(text, "0123456789")
		k.length, _ = time.ParseDuration(text)
		require((unit == "m" || unit == "h") && k.length >= time.Minute && k.length <= 8784*time.Hour)
	case "last":
		k.n, k.base = args.intBetween(2, 366), strings.ToLower(args.next())
	default:
		require(k.unit == "all" || k.unit == "round" || k.followsDates())
	}
	return k
}

func (k kind) rolling() bool { return k.unit == "last" }

func (k kind) followsDates() bool {
	return slices.Contains([]string{"day", "week", "month", "quarter", "year", "season"}, k.unit)
}

// name is how a read names the kind.
func (k kind) name() string {
	if k.rolling() {
		return "last" + strconv.Itoa(k.n)
	}
	return k.unit
}

// stored returns the unit of the periods that take the kind's writes.
func (k kind) stored() string {
	if k.rolling() {
		return k.base
	}
	return k.unit
}

func (d *definition) hasKind(name string) bool {
	return slices.ContainsFunc(d.kinds, func(k kind) bool { return k.name() == name })
}

func (d *definition) hasWindow() bool { return slices.ContainsFunc(d.kinds, kind.rolling) }
