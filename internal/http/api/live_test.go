package api

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestMain(m *testing.M) {
	sendTimeout = time.Second
	m.Run()
}

// A viewer reads a live view.
type viewer struct {
	t *testing.T
	*bufio.Reader
	io.Closer
}

func (s *site) watch(query string) viewer {
	s.t.Helper()
	response := s.start("GET board/live?"+query, "") //nolint:bodyclose // The test's end closes it.
	if response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != "text/event-stream" {
		s.t.Fatalf("%s: %s, %v", query, response.Status, response.Header)
	}
	return viewer{s.t, bufio.NewReader(response.Body), response.Body}
}

// expect checks that the next event has a text in it.
func (v viewer) expect(want string) {
	v.t.Helper()
	event := ""
	for !strings.HasSuffix(event, "\n\n") {
		line, err := v.ReadString('\n')
		if err != nil {
			v.t.Fatalf("after %q: %v", event, err)
		}
		event += line
	}
	if !strings.Contains(event, want) {
		v.t.Fatalf("got  %s\nwant %s", event, want)
	}
}

// awaitRoom returns once the server takes one more viewer of a view.
func (s *site) awaitRoom(query string, meanwhile func()) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		meanwhile()
		response := s.start("GET board/live?"+query, "")
		if response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return
		}
	}
	s.t.Fatal("there is still no room for a viewer")
}

func TestALiveViewFollowsItsChanges(t *testing.T) {
	t.Parallel()
	s, began := newSite(t, Options{}, server.Options{}), time.Now()
	first := s.watch("key=cup")
	first.expect(`data: {"key":"cup","period":"2026-03","final":false,"count":2,`)
	s.run("LB.WRITE cup cy SET goals 1")
	second := s.watch("key=cup")
	second.expect(`"count":3`)
	first.expect(`"count":3`)

	s.run("LB.CLOCK 2026-04-01T00:00:00Z")
	first.expect(`"period":"2026-04"`)
	second.expect(`"period":"2026-04"`)
	s.run("DEL cup")
	first.expect("event: error\ndata: {\"error\":\"there is no board")
	s.run("LB.CREATE cup BY n ASC")
	first.expect(`"period":"all"`)
	if took := time.Since(began); took < 4*leastGap {
		t.Errorf("five events came within %v", took)
	}
}

func TestTheLimitCountsViewsAndNotTheirViewers(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{}, server.Options{})
	var last viewer
	for i := range maxFeeds {
		last = s.watch(fmt.Sprint("key=cup&offset=", i))
	}
	s.watch("key=cup&rows=10").expect("ann")
	s.get("board/live?key=cup&rows=1", 503, "256 different views")
	_ = last.Close()
	s.awaitRoom("key=cup&rows=1", func() {})
}

func TestAViewerThatDoesNotReadIsDropped(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{MaxViewers: 1}, server.Options{})
	s.run("LB.CREATE essays BY n ASC FIELD text TEXT")
	s.watch("key=essays")
	s.get("board/live?key=cup", 503, "1 viewers")
	for i := range 10 {
		s.run(fmt.Sprint("LB.WRITE essays ", i, " SET text ", strings.Repeat("x", 64<<10)))
	}
	s.awaitRoom("key=cup", func() { s.run("LB.WRITE essays 0 ADD n 1") })
}

func TestAViewerThatLosesItsRightIsDropped(t *testing.T) {
	t.Parallel()
	path := t.TempDir() + "/users.txt"
	allow := func(key string) {
		if err := os.WriteFile(path, []byte("user admin on >p ~* +@all\nuser default on nopass +lb.top ~"+key), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	allow("cup")
	users, err := server.LoadUsers(path)
	if err != nil {
		t.Fatal(err)
	}
	var o Options
	o.Guard.Users = (*acl.Users)(users)
	s := newSite(t, o, server.Options{})
	v := s.watch("key=cup")
	v.expect("ann")
	allow("other")
	s.run("ACL LOAD", "LB.WRITE cup cy SET goals 1")
	v.expect("event: error")
	if rest, err := io.ReadAll(v); err != nil || len(rest) > 0 {
		t.Errorf("the stream went on: %q, %v", rest, err)
	}
}
