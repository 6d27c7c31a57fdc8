package period

import (
	"archive/zip"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func mustLoad(t testing.TB, name string) *Zone {
	t.Helper()
	z, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func instant(t testing.TB, text string) int64 {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.UnixMilli()
}

func season(t testing.TB, first string, days int64) Kind {
	t.Helper()
	kind, err := NewSeason(first, days)
	if err != nil {
		t.Fatal(err)
	}
	return kind
}

// describe gives the label and bounds of period n, with "-" for no bound.
func describe(c Calendar, n int64) string {
	bound := func(ms int64, bounded bool) string {
		if !bounded {
			return "-"
		}
		return c.Zone.Format(ms)
	}
	return c.Label(n) + " " + bound(c.Start(n)) + " " + bound(c.End(n))
}

func TestSchedules(t *testing.T) {
	const hour = 60 * minute
	daily, weekly := Kind{Unit: Day}, Kind{Unit: Week}
	newYork, apia := mustLoad(t, "America/New_York"), mustLoad(t, "Pacific/Apia")
	for _, test := range []struct {
		calendar Calendar
		at, want string
	}{
		{Calendar{Kind: daily, Zone: newYork, DayStart: 2*hour + 30*minute}, "2026-03-08T07:00:00Z", "2026-03-08 2026-03-08T03:00:00-04:00 2026-03-09T02:30:00-04:00"},
		{Calendar{Kind: daily, Zone: newYork, DayStart: hour + 30*minute}, "2026-11-01T06:10:00Z", "2026-11-01 2026-11-01T01:30:00-04:00 2026-11-02T01:30:00-05:00"},
		{Calendar{Kind: daily, Zone: apia, DayStart: 4 * hour}, "2011-12-31T01:00:00+14:00", "2011-12-29 2011-12-29T04:00:00-10:00 2011-12-31T04:00:00+14:00"},
		{Calendar{Kind: weekly, Zone: UTC, WeekStart: 6}, "2026-03-08T00:00:00Z", "2026-W11 2026-03-08T00:00:00Z 2026-03-15T00:00:00Z"},
		{Calendar{Kind: weekly, Zone: UTC, WeekStart: 3}, "2026-03-11T00:00:00Z", "2026-W10 2026-03-05T00:00:00Z 2026-03-12T00:00:00Z"},
		{Calendar{Kind: Kind{Unit: Every, Minutes: 7}, Zone: UTC, Origin: minute}, "1970-01-01T00:09:00Z", "1970-01-01T00:08Z 1970-01-01T00:08:00Z 1970-01-01T00:15:00Z"},
		{Calendar{Kind: Kind{Unit: Round}, Zone: UTC}, "2026-03-11T00:00:00Z", "R1 - -"},
	} {
		c := test.calendar
		n := c.At(instant(t, test.at))
		if got := describe(c, n); got != test.want {
			t.Errorf("%s is in %s, want %s", test.at, got, test.want)
		}
		if read, ok := c.ParseLabel([]byte(strings.ToLower(c.Label(n)))); !ok || read != n {
			t.Errorf("the label %s does not name its period", c.Label(n))
		}
	}
}

func TestKnownPeriods(t *testing.T) {
	daily := Kind{Unit: Day}
	for _, test := range []struct {
		zone     string
		kind     Kind
		at, want string
	}{
		{"UTC", Kind{}, "2026-03-08T12:00:00Z", "all - -"},
		{"America/New_York", daily, "2026-03-08T12:00:00Z", "2026-03-08 2026-03-08T00:00:00-05:00 2026-03-09T00:00:00-04:00"},
		{"America/New_York", Kind{Unit: Year}, "1970-01-01T00:00:00Z", "1969 1969-01-01T00:00:00-05:00 1970-01-01T00:00:00-05:00"},
		{"UTC", Kind{Unit: Week}, "2021-01-03T23:59:59Z", "2020-W53 2020-12-28T00:00:00Z 2021-01-04T00:00:00Z"},
		{"UTC", Kind{Unit: Week}, "1970-01-01T00:00:00Z", "1970-W01 1969-12-29T00:00:00Z 1970-01-05T00:00:00Z"},
		{"Asia/Kathmandu", Kind{Unit: Quarter}, "2019-03-31T18:15:00Z", "2019-Q2 2019-04-01T00:00:00+05:45 2019-07-01T00:00:00+05:45"},
		// No midnight, two midnights, and a minute of a date that is then taken back.
		{"America/Santiago", daily, "2022-09-11T12:00:00Z", "2022-09-11 2022-09-11T01:00:00-03:00 2022-09-12T00:00:00-03:00"},
		{"America/Havana", daily, "2022-11-06T05:30:00Z", "2022-11-06 2022-11-06T00:00:00-04:00 2022-11-07T00:00:00-05:00"},
		{"America/St_Johns", daily, "2010-11-06T23:30:00-03:30", "2010-11-07 2010-11-07T00:00:00-02:30 2010-11-08T00:00:00-03:30"},
		// Samoa had no 30 December 2011.
		{"Pacific/Apia", daily, "2011-12-29T12:00:00-10:00", "2011-12-29 2011-12-29T00:00:00-10:00 2011-12-31T00:00:00+14:00"},
		{"Pacific/Apia", season(t, "2011-12-29", 1), "2011-12-31T12:00:00+14:00", "S2 2011-12-31T00:00:00+14:00 2012-01-01T00:00:00+14:00"},
		{"Pacific/Apia", season(t, "2011-12-30", 2), "2012-01-01T12:00:00+14:00", "S1 2011-12-31T00:00:00+14:00 2012-01-02T00:00:00+14:00"},
		{"Africa/Monrovia", daily, "1970-06-01T12:00:00Z", "1970-06-01 1970-06-01T00:00:30-00:44 1970-06-02T00:00:30-00:44"},
		{"UTC", season(t, "2026-02-02", 42), "1999-01-01T00:00:00Z", "S0 - 2026-02-02T00:00:00Z"},
		{"UTC", season(t, "2026-02-02", 42), "2026-03-16T00:00:00Z", "S2 2026-03-16T00:00:00Z 2026-04-27T00:00:00Z"},
		{"UTC", season(t, "2026-02-02", maxSeasonDays), "2026-03-16T00:00:00Z", "S1 2026-02-02T00:00:00Z -"},
		{"Pacific/Kiritimati", Kind{Unit: Month}, UTC.Format(MaxTime), "9999-12 9999-12-01T00:00:00+14:00 -"},
	} {
		c := Calendar{Kind: test.kind, Zone: mustLoad(t, test.zone)}
		if got := describe(c, c.At(instant(t, test.at))); got != test.want {
			t.Errorf("%s at %s:\n got %s\nwant %s", test.zone, test.at, got, test.want)
		}
	}
}

// zoneNames lists the zones that come with Go.
func zoneNames(t *testing.T) []string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	if len(names) < 500 {
		t.Fatalf("only %d zones", len(names))
	}
	return names
}

// labelOf names the period that the wall clock t shows, by package time alone.
func labelOf(unit Unit, t time.Time) string {
	switch unit {
	case Week:
		year, week := t.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case Month:
		return t.Format("2006-01")
	case Quarter:
		return fmt.Sprintf("%d-Q%d", t.Year(), (t.Month()-1)/3+1)
	case Year:
		return t.Format("2006")
	}
	return t.Format(time.DateOnly)
}

// checkYears walks the periods of some years. Each must start where the one
// before ended, at the instant when the wall clock first shows its label.
func checkYears(t *testing.T, name string, from, to int) {
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	newYear := func(year int) int64 { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli() }
	for unit := Day; unit <= Year; unit++ {
		c := Calendar{Kind: Kind{Unit: unit}, Zone: mustLoad(t, name)}
		shown := func(ms int64) string { return labelOf(unit, time.UnixMilli(ms).In(location)) }
		for n, last := c.At(newYear(from)), c.At(newYear(to+1)); n <= last; n++ {
			start, _ := c.Start(n)
			end, _ := c.End(n)
			label := c.Label(n)
			if c.At(start) != n || c.At(end-1) != n || c.At(start-1) != n-1 {
				t.Fatalf("%s: At disagrees with %s", name, describe(c, n))
			}
			if shown(start) != label || shown(end-1) != label || shown(start-1) >= label || shown(start-3590*second) >= label {
				t.Fatalf("%s: package time disagrees with %s", name, describe(c, n))
			}
		}
	}
}

func TestEveryZone(t *testing.T) {
	for _, name := range zoneNames(t) {
		checkYears(t, name, 2026, 2028)
	}
}

func TestOddZonesOverTheYears(t *testing.T) {
	for _, name := range []string{
		"Pacific/Apia", "Pacific/Kiritimati", "Pacific/Kwajalein", "America/Santiago", "America/Havana", "America/Sao_Paulo",
		"America/St_Johns", "America/Nuuk", "Australia/Lord_Howe", "Africa/Cairo", "Africa/Casablanca", "Europe/Dublin",
	} {
		checkYears(t, name, 1971, 2045)
		checkYears(t, name, 2399, 2401)
		checkYears(t, name, 9995, 9997)
	}
}

func TestLabelsReadBack(t *testing.T) {
	apia := mustLoad(t, "Pacific/Apia")
	for _, kind := range []Kind{{}, {Unit: Day}, {Unit: Week}, {Unit: Month}, {Unit: Quarter}, {Unit: Year}, season(t, "2011-12-01", 3)} {
		c := Calendar{Kind: kind, Zone: apia}
		for n := c.At(instant(t, "2009-12-01T00:00:00Z")); n <= c.At(instant(t, "2016-02-01T00:00:00Z")); n++ {
			for _, label := range []string{strings.ToLower(c.Label(n)), strings.ToUpper(c.Label(n))} {
				if got, ok := c.ParseLabel([]byte(label)); !ok || got != n {
					t.Fatalf("ParseLabel(%s) = %d, %v; want %d", label, got, ok, n)
				}
			}
		}
		for _, label := range []string{
			"", "day", "2011-12-30", "2019-02-29", "2019-1-31", "2019-13", "2019-00", "2019-W53", "2019-W00", "2019-W5", "2019-Q5", "2019-Q0",
			"19", "+2019", "10000", "S", "S-1", "S01", "ſ1", "S99999999999999999999", "2019-01-31 ", "1-1-1-1-1", "9999999999",
		} {
			if n, ok := c.ParseLabel([]byte(label)); ok {
				t.Errorf("%v: ParseLabel(%q) = %d, want none", kind.Unit, label, n)
			}
		}
		for _, n := range []int64{math.MinInt64, -1 << 40, 1 << 40, math.MaxInt64} {
			if got := describe(c, n); !strings.HasSuffix(got, " - -") {
				t.Errorf("%v: period %d is %s, want no bounds", kind.Unit, n, got)
			}
		}
	}
}

func TestAtAndEndDoNotAllocate(t *testing.T) {
	for unit := All; unit <= Year; unit++ {
		c := Calendar{Kind: Kind{Unit: unit}, Zone: mustLoad(t, "Europe/Paris")}
		if n := testing.AllocsPerRun(10, func() { c.End(c.At(1.8e12)) }); n != 0 {
			t.Errorf("%v: %v allocations", unit, n)
		}
	}
}

func BenchmarkAtAndEnd(b *testing.B) {
	c := Calendar{Kind: Kind{Unit: Month}, Zone: mustLoad(b, "Europe/Paris")}
	for ms := int64(1.8e12); b.Loop(); ms += second {
		c.End(c.At(ms))
	}
}
