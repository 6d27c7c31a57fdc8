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
// Its local time at an instant is the latest that its clocks have shown by then, so
// that a day does not begin twice where they are set back across midnight.
type Zone struct {
	name    string
	shifts  []shift // in order of time; the first is at dawn
	skipped []int64 // the dates that its clocks never show, in order
	encoded string  // the name and the shifts, as they are stored
	release string  // of the time zone database, such as 2025b; empty if unknown
	origin  *Zone   // that WithRelease copied; it stays shared while the copy is in use
}

// A shift is a change of offset.
type shift struct {
	at      int64
	reached int64 // the zone's local time just before at
	offset  int32 // milliseconds east of UTC, from at on
}

// dawn and dusk enclose the calendar in every zone.
const (
	dawn = (firstDate - 2) * day
	dusk = (lastDate + 2) * day
)

// newZone takes over shifts, of which only at and offset need be set.
func newZone(name string, shifts []shift) *Zone {
	z := &Zone{name: name, shifts: shifts}
	shifts[0].reached = math.MinInt64
	for i := 1; i < len(shifts); i++ {
		s := &shifts[i]
		s.reached = shifts[i-1].localTime(s.at - 1)
		for date := floorDiv(s.reached, day) + 1; date < floorDiv(s.localTime(s.at), day); date++ {
			z.skipped = append(z.skipped, date)
		}
	}
	return z
}

// localTime returns milliseconds since the zone's clocks showed 1970-01-01T00:00.
func (s shift) localTime(ms int64) int64 { return max(ms+int64(s.offset), s.reached) }

// Name returns the zone's IANA name.
func (z *Zone) Name() string { return z.name }

// Weight returns about the bytes that z takes, and at least 64 KiB. It is the same on every machine.
func (z *Zone) Weight() int {
	const shiftBytes, least = 24, 64 << 10
	return max(len(z.name)+shiftBytes*len(z.shifts), least)
}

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

// dateAt returns the date at an instant, where dates begin dayStart milliseconds after
// midnight. The date before one that the zone skips lasts until the next begins.
func (z *Zone) dateAt(ms, dayStart int64) int64 {
	date := floorDiv(z.shifts[z.shiftAt(ms)].localTime(ms)-dayStart, day)
	for slices.Contains(z.skipped, date) {
		date--
	}
	return date
}

// firstInstant returns the first instant at which dateAt has reached date.
func (z *Zone) firstInstant(date, dayStart int64) int64 {
	for slices.Contains(z.skipped, date) {
		date++
	}
	local := date*day + dayStart
	i := sort.Search(len(z.shifts)-1, func(i int) bool { return z.shifts[i+1].reached >= local })
	return max(z.shifts[i].at, local-int64(z.shifts[i].offset))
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
