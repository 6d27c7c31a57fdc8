package period

import (
	"math"
	"slices"
	"sort"
	"time"
)

// A Zone is a time zone's offsets from UTC, listed up to the year 9999. It
// never changes.
//
// Its date at an instant is the latest that its clocks have shown by then, so
// that a day does not begin twice where they are set back across midnight.
type Zone struct {
	name    string
	shifts  []shift // in order of time; the first is at dawn
	skipped []int64 // the dates that its clocks never show, in order
	encoded string  // the name and the shifts, as they are stored
	release string  // of the time zone database, such as 2025b; empty if unknown
}

// A shift is a change of offset.
type shift struct {
	at      int64
	offset  int32 // milliseconds east of UTC, from at on
	reached int32 // the zone's date just before at
}

// dawn and dusk enclose the calendar in every zone.
const (
	dawn = (firstDate - 2) * day
	dusk = (lastDate + 2) * day
)

// newZone takes over shifts, of which only at and offset need be set.
func newZone(name string, shifts []shift) *Zone {
	z := &Zone{name: name, shifts: shifts}
	shifts[0].reached = math.MinInt32
	for i := 1; i < len(shifts); i++ {
		s := &shifts[i]
		reached := shifts[i-1].dateAt(s.at - 1)
		s.reached = int32(reached)
		for date := reached + 1; date < s.dateAt(s.at); date++ {
			z.skipped = append(z.skipped, date)
		}
	}
	return z
}

func (s shift) dateAt(ms int64) int64 {
	return max(floorDiv(ms+int64(s.offset), day), int64(s.reached))
}

// Name returns the zone's IANA name.
func (z *Zone) Name() string { return z.name }

// Format returns the instant ms in RFC 3339, as the zone's clocks show it.
func (z *Zone) Format(ms int64) string {
	// RFC 3339 cannot write the seconds of an offset, such as Monrovia's in 1970.
	offset := int(z.shifts[z.shiftAt(ms)].offset) / minute * 60
	return time.UnixMilli(ms).In(time.FixedZone("", offset)).Format("2006-01-02T15:04:05.999Z07:00")
}

// Agrees reports whether newer has the same offsets as z at every instant
// after now.
func (z *Zone) Agrees(newer *Zone, now int64) bool {
	if z == newer {
		return true
	}
	ours, theirs := z.shifts[z.shiftAt(now+1):], newer.shifts[newer.shiftAt(now+1):]
	same := func(a, b shift) bool { return a.at == b.at && a.offset == b.offset }
	return ours[0].offset == theirs[0].offset && slices.EqualFunc(ours[1:], theirs[1:], same)
}

// Revise returns a zone with z's offsets up to now and newer's offsets and
// release after it. No period that has begun by now changes its number or its start.
func (z *Zone) Revise(newer *Zone, now int64) *Zone {
	now = min(max(now, 0), MaxTime)
	shifts := slices.Clone(z.shifts[:z.shiftAt(now)+1])
	for _, s := range newer.shifts[newer.shiftAt(now+1):] {
		shifts = appendShift(shifts, max(s.at, now+1), s.offset)
	}
	return share(z.name, shifts).WithRelease(newer.release)
}

// appendShift keeps every shift a real change, so that zones with the same
// offsets have the same shifts.
func appendShift(shifts []shift, at int64, offset int32) []shift {
	if n := len(shifts); n > 0 && shifts[n-1].offset == offset {
		return shifts
	}
	return append(shifts, shift{at: at, offset: offset})
}

// shiftAt returns the index of the shift in force at ms.
func (z *Zone) shiftAt(ms int64) int {
	return sort.Search(len(z.shifts)-1, func(i int) bool { return z.shifts[i+1].at > ms })
}

func (z *Zone) dateAt(ms int64) int64 { return z.shifts[z.shiftAt(ms)].dateAt(ms) }

// firstInstant returns the first instant at which the zone has reached date.
func (z *Zone) firstInstant(date int64) int64 {
	i := sort.Search(len(z.shifts)-1, func(i int) bool { return int64(z.shifts[i+1].reached) >= date })
	return max(z.shifts[i].at, date*day-int64(z.shifts[i].offset))
}

// dayNumber numbers the dates that the zone does not skip. A skipped date has
// the number of the next.
func (z *Zone) dayNumber(date int64) int64 {
	skipped, _ := slices.BinarySearch(z.skipped, date)
	return date - int64(skipped)
}

// dateOfDay is the inverse of dayNumber.
func (z *Zone) dateOfDay(n int64) int64 {
	for _, date := range z.skipped {
		if date <= n {
			n++
		}
	}
	return n
}
