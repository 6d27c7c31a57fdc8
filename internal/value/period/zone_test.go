package period

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

func TestLoadZoneRefuses(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "Mars/Olympus", "Europe", "/etc/localtime", "../UTC", "./UTC", "Europe//Paris", "right/UTC", "+01:00"} {
		if _, err := LoadZone(name); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "'"+name+"'") {
			t.Errorf("LoadZone(%q): %v", name, err)
		}
	}
	if mustLoad(t, "UTC") != UTC {
		t.Error("there are two zones called UTC")
	}
}

func TestRevise(t *testing.T) {
	// Each zone stands in for a drastic change to the rules of each other.
	names := []string{"UTC", "America/New_York", "Pacific/Kiritimati", "Etc/GMT+12"}
	for _, oldName := range names {
		for _, newName := range names {
			old, newer := mustLoad(t, oldName), mustLoad(t, newName)
			for _, now := range []int64{instant(t, "2026-07-01T00:00:00Z"), instant(t, "2026-06-30T11:30:00.5Z")} {
				revised := old.Revise(newer, now)
				if old.Agrees(newer, now) != (old == newer) || !revised.Agrees(newer, now) || revised.Name() != oldName {
					t.Fatalf("%s revised by %s: wrong offsets or name", oldName, newName)
				}
				for _, kind := range []Kind{{Unit: Day}, {Unit: Month}, season(t, "2026-06-01", 2)} {
					checkRevision(t, Calendar{Kind: kind, Zone: old}, Calendar{Kind: kind, Zone: revised}, now)
				}
			}
		}
	}
	if !mustLoad(t, "Europe/Paris").Agrees(mustLoad(t, "Europe/Madrid"), instant(t, "2020-01-01T00:00:00Z")) {
		t.Error("zones that differ only in the past should agree")
	}
}

func checkRevision(t *testing.T, old, revised Calendar, now int64) {
	t.Helper()
	open := old.At(now)
	before, _ := old.Start(open)
	after, _ := revised.Start(open)
	if revised.At(now) != open || before != after || describe(old, open-1) != describe(revised, open-1) {
		t.Fatalf("%s became %s", describe(old, open), describe(revised, revised.At(now)))
	}
	for n := open; n < open+4; n++ {
		if end, _ := revised.End(n); end <= now || revised.At(end-1) != n || revised.At(end) != n+1 {
			t.Fatalf("At disagrees with %s", describe(revised, n))
		}
	}
}

func parseZone(data []byte) (z *Zone, err error) {
	err = wire.Parse(data, func(c *wire.Codec) { CodeZone(c, &z) })
	return z, err
}

// forgotten encodes z, as if by another process.
func forgotten(z *Zone) []byte {
	shared.Delete(z.encoded)
	return wire.Append(nil, func(c *wire.Codec) { CodeZone(c, &z) })
}

func TestZoneIsStoredWhole(t *testing.T) {
	z := share("Pacific/Elsewhere", slices.Clone(mustLoad(t, "Pacific/Apia").Revise(mustLoad(t, "Pacific/Auckland"), 1.8e12).shifts))
	data := forgotten(z)
	got, err := parseZone(data)
	if err != nil || got == z || got.name != z.name || !slices.Equal(got.shifts, z.shifts) || !slices.Equal(got.skipped, z.skipped) {
		t.Fatalf("the zone changed in storage (%v)", err)
	}
	if again, _ := parseZone(data); again != got {
		t.Error("a zone decoded twice is held twice")
	}
	if len(data) > 2048 {
		t.Errorf("a zone takes %d bytes", len(data))
	}
}

func TestOnlyZonesInUseAreKept(t *testing.T) {
	decode := func(name string) *Zone {
		z, err := parseZone(forgotten(share(name, []shift{{at: dawn}}).WithRelease("2025b")))
		if err != nil {
			t.Fatal(err)
		}
		return z
	}
	used, unused := decode("Used"), decode("Unused").encoded
	for tries := 0; ; tries++ {
		runtime.GC()
		if _, kept := shared.Load(unused); !kept {
			break
		}
		if tries == 1000 {
			t.Fatal("a zone that nothing uses is kept")
		}
		time.Sleep(time.Millisecond)
	}
	if z := sharedZone(used.encoded); z == nil || &z.shifts[0] != &used.shifts[0] {
		t.Error("a zone that is in use is no longer shared")
	}
}

func TestImpossibleZonesAreRefused(t *testing.T) {
	inputs := map[string][]byte{"not compressed": wire.Append(nil, func(c *wire.Codec) { c.String(new("UTC")) })}
	for name, shifts := range map[string][]shift{
		"late start":   {{at: 0}},
		"out of order": {{at: dawn}, {at: 5, offset: 1}, {at: 5}},
		"too late":     {{at: dawn}, {at: dusk + 1, offset: 1}},
		"huge offset":  {{at: dawn, offset: day}},
	} {
		inputs[name] = forgotten(share(name, shifts))
	}
	for name, data := range inputs {
		if z, err := parseZone(data); !errors.Is(err, fault.ErrDamaged) || z != UTC {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestKinds(t *testing.T) {
	if got := season(t, "2026-01-05", 42).Arguments(); !slices.Equal(got, []string{"season", "2026-01-05", "42"}) {
		t.Errorf("Arguments() = %q", got)
	}
	if unit, ok := ParseUnit([]byte("QuArTeR")); !ok || unit != Quarter {
		t.Errorf("ParseUnit = %v, %v", unit, ok)
	}
	for first, days := range map[string]int64{"2026-02-30": 7, "2026-1-5": 7, "2026-01-05": 0, "2026-01-06": maxSeasonDays + 1} {
		if _, err := NewSeason(first, days); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("NewSeason(%s, %d): %v", first, days, err)
		}
	}
	for kind, valid := range map[Kind]bool{
		{}: true, {Unit: Year}: true, season(t, "1960-01-01", 7): true,
		{Unit: Season}: false, {Unit: Season + 1}: false, {Unit: Day, Days: 1}: false, {Unit: Season, First: lastDate + 1, Days: 1}: false,
	} {
		var got Kind
		if err := wire.Parse(wire.Append(nil, kind.Code), got.Code); (err == nil) != valid || valid && got != kind {
			t.Errorf("%v decoded as %v, %v", kind, got, err)
		}
	}
}
