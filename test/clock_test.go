package test

import (
	"cmp"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/server"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// A machine runs one server after another on the same directory, with clocks and
// time zone rules of the test's choosing.
type machine struct {
	*testing.T
	servertest.Clocks
	*servertest.Client
	dir        string
	manual     bool
	keepFormat bool
	rules      *period.Zone // that it has for any zone, if not nil
	log        *servertest.Log
	stop       func()
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	m := &machine{T: t, dir: t.TempDir(), stop: func() {}}
	t.Cleanup(func() { m.stop() })
	return m
}

func (m *machine) restart() {
	m.stop()
	m.log = new(servertest.Log)
	files := local.Defaults()
	files.Logger, files.KeepFormat = slog.New(slog.NewTextHandler(m.log, nil)), m.keepFormat
	options := core.Options{Clock: m.System, Monotonic: m.Monotonic, MaxClockJump: 5 * year, Logger: files.Logger}
	if m.manual {
		options.Clock, options.MaxClockJump = func() time.Time { return time.Unix(0, 0) }, 0
	}
	if rules := m.rules; rules != nil {
		options.LoadZone = func(string) (*period.Zone, error) { return rules, nil }
	}
	db := core.New(options)
	if _, err := local.Open(m.dir, db, files); err != nil {
		m.Fatal(err)
	}
	s := servertest.Serve(m.T, (*engine.DB)(db), server.Options{ManualClock: m.manual})
	m.Client = s.Dial()
	m.stop = func() {
		if err := cmp.Or(s.Close(), db.Close()); err != nil {
			m.Error(err)
		}
	}
}

// says checks that the reply to a command contains want.
func (m *machine) says(command, want string) {
	m.Helper()
	if got := m.Do(strings.Fields(command)...).JSON(); !strings.Contains(got, want) {
		m.Errorf("%s: got %s, want %s", command, got, want)
	}
}

func (m *machine) writeHistory() {
	m.says("LB.CREATE daily BY score DESC PERIOD day RETAIN 30", "OK")
	m.says("LB.WRITE daily ann SET score 1", "1")
	m.Pass(day)
	m.says("SET session x EX 3600", "OK")
}

func (m *machine) hasHistory() {
	m.Helper()
	m.says("LB.TOP daily 1 PERIOD day:-1", "ann")
	m.says("GET session", "x")
}

func TestLeapOnARunningServer(t *testing.T) {
	m := newMachine(t)
	m.restart()
	m.writeHistory()

	m.Leap(10 * year)
	m.log.Await(t, "the leap is held back") // with no command to make it look
	m.Pass(10 * time.Minute)
	m.hasHistory()
	m.says("SET during 1", "OK")
	m.says("LB.CLOCK", "2026-03-02T00:10:00Z")
	m.says("INFO server", "clock_leap_held_seconds:315360000")
	m.Leap(-10 * year)
	m.says("INFO server", "clock_leap_held_seconds:0")
	m.restart()
	m.hasHistory()

	m.Leap(2 * day)
	m.hasHistory()
	m.Pass(5 * time.Minute)
	m.says("LB.CLOCK", "2026-03-04T00:15:00Z")

	m.Leap(10 * year)
	m.says("LB.CLOCK ACCEPT", "OK")
	m.says("LB.CLOCK", "2036-")
}

func TestStartWithTheClockFarAhead(t *testing.T) {
	m := newMachine(t)
	m.restart()
	m.writeHistory()
	m.Leap(10 * year)
	for range 2 { // A start that is refused must not move the data's time.
		m.restart()
		m.hasHistory()
		m.says("LB.CLOCK", "2026-03-02T00:00:00Z")
		m.says("SET k v", "the system clock, 2036-02-28T00:00:00Z, is too far past the data's time, 2026-03-02T00:00:00Z")
		m.says("INFO server", "clock_refuses_writes:1")
	}
	m.says("LB.CLOCK ACCEPT", "OK")
	m.restart()
	m.says("SET k v", "OK")
}

func TestStartIsNotCheckedAgainstAnUnknownClock(t *testing.T) {
	for _, kind := range []string{"manual clock", "first format"} {
		t.Run(kind, func(t *testing.T) {
			m := newMachine(t)
			m.keepFormat = kind == "first format"
			m.restart()
			m.writeHistory()
			m.manual = kind == "manual clock"
			m.restart()
			m.says("SET k 1", "OK")
			m.manual, m.keepFormat = false, false
			m.Leap(10 * year)
			m.restart()
			m.says("SET k 2", "OK")
		})
	}
}

// parisAs returns the rules of another zone under the name of Paris, as if that
// release of the database had changed them.
func parisAs(t *testing.T, other, release string) *period.Zone {
	paris, err := period.LoadZone("Europe/Paris")
	rules, otherErr := period.LoadZone(other)
	if err := cmp.Or(err, otherErr); err != nil {
		t.Fatal(err)
	}
	return paris.Revise(rules, 0).WithRelease(release)
}

func TestZoneRulesNeverGoBack(t *testing.T) {
	const kept, revised, endInTokyo = "kept a time zone's stored rules", "revised a time zone's rules", "2026-03-02T00:00:00+09:00"
	m := newMachine(t)
	m.restart()
	m.says("LB.CREATE first BY score DESC PERIOD day ZONE Europe/Paris", "OK")
	m.rules = parisAs(t, "Europe/Paris", "2098a") // which names the release, if this machine could not
	m.restart()
	m.log.Await(t, "machine_release=2098a")

	m.rules = parisAs(t, "Asia/Tokyo", "2099b")
	m.restart()
	m.log.Await(t, revised)
	m.says("LB.PERIODS first", endInTokyo)

	for _, release := range []string{"2099a", "2099b", ""} {
		m.rules = parisAs(t, "America/Lima", release)
		m.restart()
		m.log.Await(t, kept)
		m.says("LB.CREATE new"+release+" BY score DESC PERIOD day ZONE Europe/Paris", "OK") // It brings the real rules.
		m.says("LB.PERIODS new"+release, endInTokyo)
		m.says("LB.PERIODS first", endInTokyo)
	}
}
