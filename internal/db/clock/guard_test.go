package clock

import (
	"log/slog"
	"strings"
	"testing"
	"time"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// A rig is a Guard with both clocks in the test's hands.
type rig struct {
	*testing.T
	*Guard
	elapsed time.Duration // on both clocks
	wrong   time.Duration // what the system clock shows beyond that
	log     strings.Builder
}

func newRig(t *testing.T, maxJump, wrong time.Duration) *rig {
	r := &rig{T: t, wrong: wrong}
	system := func() time.Time { return start.Add(r.elapsed + r.wrong) }
	r.Guard = NewGuard(system, func() time.Duration { return r.elapsed }, maxJump, slog.New(slog.NewTextHandler(&r.log, nil)))
	return r
}

// after lets time pass, and checks how far the Guard's time is from the true one.
func (r *rig) after(pause, wantOff time.Duration) {
	r.Helper()
	r.elapsed += pause
	if off := time.UnixMilli(r.Now()).Sub(start.Add(r.elapsed)); off != wantOff {
		r.Fatalf("at %v, with the system clock off by %v, the time is off by %v, want %v", r.elapsed, r.wrong, off, wantOff)
	}
	if held := r.Status().Held; held != (r.wrong - wantOff).Milliseconds() {
		r.Fatalf("Status says that %d ms are held back, want %v", held, r.wrong-wantOff)
	}
}

func (r *rig) logged(text string, want int) {
	r.Helper()
	if n := strings.Count(r.log.String(), text); n != want {
		r.Errorf("%q is logged %d times, want %d:\n%s", text, n, want, &r.log)
	}
}

func TestSmallLeapIsAdoptedAtOnce(t *testing.T) {
	r := newRig(t, 5*year, 0)
	r.wrong = 25 * time.Hour
	r.after(0, 25*time.Hour)
	r.wrong *= 2 // a second night's sleep
	r.after(time.Second, 50*time.Hour)
	r.logged("held back", 0)
}

func TestLargeLeapIsAdoptedOnceItHasLasted(t *testing.T) {
	r := newRig(t, 5*year, 0)
	r.wrong = 25*time.Hour + time.Second
	r.after(0, 0)
	r.after(5*time.Minute-time.Millisecond, 0)
	r.after(time.Millisecond, r.wrong)
	r.logged("held back", 1)
	r.logged("adopted", 1)
}

func TestEachLeapMustLastByItself(t *testing.T) {
	r := newRig(t, 5*year, 0)
	r.wrong = 2 * day
	r.after(0, 0)
	r.wrong = 0
	r.after(4*time.Minute, 0)
	r.wrong = 2 * day
	r.after(0, 0)
	r.after(4*time.Minute, 0)
	r.wrong = 4 * year
	r.after(0, 0)
	r.after(4*time.Minute, 0)
	r.after(time.Minute, 4*year)
}

func TestLeapPastTheLimitWaitsForAccept(t *testing.T) {
	for limit, leap := range map[time.Duration]time.Duration{5 * year: 10 * year, time.Hour: 2 * time.Hour} {
		r := newRig(t, limit, 0)
		r.wrong = leap
		r.after(0, 0)
		r.after(30*day, 0)
		if err := r.Status().Refusal; err != nil {
			t.Errorf("a running server refuses writes: %v", err)
		}
		r.Accept()
		r.after(0, leap)
		r.logged("LB.CLOCK ACCEPT", 1)
	}
}

func TestClockThatWasBehindReturnsAtOnce(t *testing.T) {
	r := newRig(t, 5*year, 0)
	r.wrong = -50 * year
	r.after(time.Second, r.wrong)
	r.wrong = 0
	r.after(time.Second, 0)

	r = newRig(t, 5*year, -50*year) // a boot with no battery
	r.Reached(start.Add(-time.Hour).UnixMilli())
	r.wrong = 0
	r.after(time.Second, 0)
}

func TestStartFarPastTheData(t *testing.T) {
	for name, mend := range map[string]func(*rig){
		"accepted":  (*rig).Accept,
		"set right": func(r *rig) { r.wrong = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 5*year, 10*year)
			r.CheckStart(start.UnixMilli())
			r.after(time.Hour, -time.Hour)
			if err := r.Status().Refusal; err == nil || !strings.Contains(err.Error(), "2036-02-27") || !strings.Contains(err.Error(), "2026-03-01") {
				t.Fatalf("the refusal is %v, want one with both times", err)
			}
			mend(r)
			r.after(0, r.wrong)
			r.CheckStart(start.UnixMilli()) // as a node does whenever it comes to lead
			if err := r.Status().Refusal; err != nil {
				t.Errorf("writes are still refused: %v", err)
			}
		})
	}
}

func TestStartWithinTheLimitIsAdopted(t *testing.T) {
	r := newRig(t, 5*year, 4*year)
	r.CheckStart(start.UnixMilli())
	r.after(0, 4*year)
}

func TestMajorityOverrulesAWrongStart(t *testing.T) {
	r := newRig(t, 5*year, 10*year)
	r.Compare(start.UnixMilli())
	r.CheckStart(start.UnixMilli())
	r.after(time.Hour, 0)
	if err := r.Status().Refusal; err != nil {
		t.Errorf("writes are refused: %v", err)
	}
}
