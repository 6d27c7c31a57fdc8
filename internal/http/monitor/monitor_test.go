package monitor_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/monitor"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A fakeDisk is a log whose status the test chooses.
type fakeDisk struct {
	core.DiskLog
	db      *core.DB
	status  core.DiskStatus
	noReads error
}

func (d *fakeDisk) Commit(_ context.Context, b *core.Batch) error { d.db.Apply(b); return nil }
func (d *fakeDisk) Confirm(context.Context) error                 { return d.noReads }
func (d *fakeDisk) Writable() error                               { return nil }
func (d *fakeDisk) Close() error                                  { return nil }
func (d *fakeDisk) Status() core.DiskStatus                       { return d.status }

type site struct {
	http.Handler
	*servertest.Server
}

// newSite serves a DB on disk or, if that is nil, in memory.
func newSite(t *testing.T, disk *fakeDisk, guard access.Guard) site {
	guard.Users = cmp.Or(guard.Users, acl.OneUser(""))
	o := monitor.Options{DB: core.New(core.Options{}), Guard: guard, API: http.NotFoundHandler()}
	if disk != nil {
		disk.db = o.DB
		o.DB.Start(disk)
	} else {
		o.DB.Start(nil)
	}
	t.Cleanup(func() { _ = o.DB.Close() })
	s := servertest.Serve(t, (*engine.DB)(o.DB), server.Options{})
	o.Server = s.Server
	o.Page = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the page") })
	return site{monitor.Handler(o), s}
}

// get passes the handler a request, with no network in between.
func (s site) get(host, path, password string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Host = host
	if password != "" {
		request.SetBasicAuth("anyone", password)
	}
	s.ServeHTTP(response, request)
	return response
}

var probes = []string{"/healthz", "/readyz"}

func TestOnlyTheProbesAreOpen(t *testing.T) {
	s := newSite(t, nil, access.Guard{Users: acl.OneUser("ses:ame")})
	for _, path := range probes {
		if got := s.get("db.example", path, ""); got.Code != http.StatusOK || got.Body.String() != "ok\n" {
			t.Errorf("%s: %d %q", path, got.Code, got.Body)
		}
	}
	for path, want := range map[string]string{"/metrics": "tiebreak_clients", "/": "the page", "/healthz/more": "the page"} {
		for _, wrong := range []string{"", "ses", "ses:amE"} {
			got := s.get("localhost", path, wrong)
			if got.Code != http.StatusUnauthorized || strings.Contains(got.Body.String(), want) ||
				!strings.HasPrefix(got.Header().Get("WWW-Authenticate"), "Basic ") {
				t.Errorf("%s with password %q: %d %.80q", path, wrong, got.Code, got.Body)
			}
		}
		if got := s.get("db.example", path, "ses:ame"); got.Code != http.StatusOK || !strings.Contains(got.Body.String(), want) {
			t.Errorf("%s with the password: %d %.80q", path, got.Code, got.Body)
		}
	}
}

func TestWithoutAPasswordOnlyLocalNamesAreAnswered(t *testing.T) {
	strict, insecure := newSite(t, nil, access.Guard{}), newSite(t, nil, access.Guard{AnyHost: true})
	for host, want := range map[string]int{
		"localhost:8080": http.StatusOK, "LOCALHOST": http.StatusOK, "127.0.0.1:8080": http.StatusOK, "[::1]:8080": http.StatusOK,
		"db.example:8080": http.StatusForbidden, "localhost.example": http.StatusForbidden, "": http.StatusForbidden,
	} {
		if got := strict.get(host, "/", "").Code; got != want {
			t.Errorf("host %q: got %d, want %d", host, got, want)
		}
		if got := insecure.get(host, "/", "").Code; got != http.StatusOK {
			t.Errorf("host %q, where any is allowed: got %d", host, got)
		}
	}
}

// expectMetrics checks that /metrics is well formed and has the given values,
// and returns all of its own.
func (s site) expectMetrics(t *testing.T, want map[string]float64) map[string]float64 {
	t.Helper()
	text := s.get("localhost", "/metrics", "").Body.String()
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, %v", problems, err)
	}
	values := map[string]float64{}
	for line := range strings.Lines(text) {
		if sample, ours := strings.CutPrefix(strings.TrimSpace(line), "tiebreak_"); ours {
			name, value, _ := strings.Cut(sample, " ")
			values[name], _ = strconv.ParseFloat(value, 64) // The linter has read it.
		}
	}
	for name, value := range want {
		if got, ok := values[name]; !ok || got != value {
			t.Errorf("%s is %v (present: %v), want %v", name, got, ok, value)
		}
	}
	return values
}

func TestMetricsOfCommandsAndData(t *testing.T) {
	s := newSite(t, nil, access.Guard{})
	c := s.Dial()
	for _, command := range []string{
		"ZADD z 1 a 2 b", "LB.CREATE arena BY score DESC", "LB.WRITE arena ann SET score 1", "HSET h a 1", "GET z", "SELECT 3",
	} {
		c.Do(strings.Fields(command)...)
	}
	const many = 2500 // more than one step of the walk
	for i := range many {
		c.Send("ZADD", strconv.Itoa(i), "1", "a")
	}
	for range many {
		c.Read()
	}
	values := s.expectMetrics(t, map[string]float64{
		`commands_total{command="zadd"}`: many + 1, `commands_total{command="lb.write"}`: 1, "errors_total": 1,
		"command_duration_seconds_count": many + 6, `command_duration_seconds_bucket{le="+Inf"}`: many + 6,
		"clients": 1, "clients_accepted_total": 1, "clients_blocked": 0, "clients_rejected_total": 0,
		`keys{db="0"}`: 3, `rows{db="0"}`: 3, `keys{db="3"}`: many, `rows{db="3"}`: many,
	})
	if _, stored := values["log_bytes"]; stored || values["memory_used_bytes"] <= 0 || values["command_duration_seconds_sum"] <= 0 {
		t.Errorf("got %v", values)
	}
}

func TestAFailedDisk(t *testing.T) {
	full := errors.New("no space left in /secret/place")
	s := newSite(t, &fakeDisk{noReads: full, status: core.DiskStatus{
		WriteErr: full, LastSave: time.Now().Add(-time.Hour), Syncs: 7, SyncTime: 1500 * time.Millisecond, LogBytes: 100, SnapshotBytes: 200,
	}}, access.Guard{})
	for _, path := range probes {
		if got := s.get("localhost", path, ""); got.Code != http.StatusServiceUnavailable || strings.Contains(got.Body.String(), "secret") {
			t.Errorf("%s: %d %q", path, got.Code, got.Body)
		}
	}
	values := s.expectMetrics(t, map[string]float64{
		"log_failed": 1, "snapshot_failed": 0, "log_bytes": 100, "snapshot_bytes": 200,
		"fsync_duration_seconds_count": 7, "fsync_duration_seconds_sum": 1.5,
	})
	if age := values["snapshot_age_seconds"]; age < 3600 || age > 4200 {
		t.Errorf("a snapshot of an hour ago is %v seconds old", age)
	}
	if keys, ok := values[`keys{db="0"}`]; ok {
		t.Errorf("%v keys are reported where reads are refused", keys)
	}
}
