package period

import (
	"os"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // for systems that have no zone database

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// UTC is the default zone.
var UTC = share("UTC", []shift{{at: dawn}})

// loaded maps names to what LoadZone returned for them.
var loaded sync.Map

// ianaName leaves out the paths and the other files, such as "localtime" and
// "right/UTC", that time.LoadLocation would find in a system's database.
var ianaName = regexp.MustCompile(`^[A-Z][\w+-]{0,31}(/[A-Z][\w+-]{0,31}){0,2}$`)

// LoadZone returns the zone with the given IANA name, by the rules that this
// process knows: the system's, or else those that are built into the program.
func LoadZone(name string) (*Zone, error) {
	if name == UTC.name {
		return UTC, nil
	}
	if z, ok := loaded.Load(name); ok {
		return z.(*Zone), nil
	}
	if name != "Local" && ianaName.MatchString(name) {
		if location, err := time.LoadLocation(name); err == nil {
			z := share(name, shiftsOf(location)).WithRelease(releaseOf(name, os.Getenv("ZONEINFO")))
			loaded.Store(name, z)
			return z, nil
		}
	}
	return nil, fault.Invalid("unknown time zone " + fault.Quote(name) + ": ZONE takes an IANA name such as Europe/Paris")
}

func shiftsOf(location *time.Location) []shift {
	var shifts []shift
	for t := time.UnixMilli(dawn).In(location); t.UnixMilli() < dusk; {
		_, offset := t.Zone()
		shifts = appendShift(shifts, t.UnixMilli(), int32(offset)*second)
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		// Under a recurring rule ZoneBounds also stops at each year's end, which
		// it puts a day early in a leap year.
		if !end.After(t) {
			end = t.Add(24 * time.Hour)
		}
		t = end
	}
	return shifts
}
