package monitor_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/http/monitor"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestUsersSeeWhatTheirRulesAllow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "users.txt")
	text := "user viewer on >p %R~* +@read\nuser scraper on >p +info\nuser default on nopass %R~cup:* +lb.top\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	users, err := server.LoadUsers(path)
	if err != nil {
		t.Fatal(err)
	}
	s := newSite(t, nil, monitor.Options{Users: (*acl.Users)(users), Hosts: []string{"Scores.example"}})
	for _, c := range []struct {
		host, user, path string
		want             int
	}{
		{"localhost", "", "/", http.StatusUnauthorized},
		{"localhost", "", "/metrics", http.StatusUnauthorized},
		{"localhost", "stranger", "/", http.StatusUnauthorized},
		{"localhost", "viewer", "/", http.StatusOK},
		{"localhost", "viewer", "/metrics", http.StatusForbidden},
		{"localhost", "scraper", "/", http.StatusForbidden},
		{"localhost", "scraper", "/metrics", http.StatusOK},
		{"scores.example:8080", "viewer", "/", http.StatusOK},
		{"db.example", "viewer", "/", http.StatusForbidden},
	} {
		request, response := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		request.Host = c.host
		if c.user != "" {
			request.SetBasicAuth(c.user, "p")
		}
		s.ServeHTTP(response, request)
		if response.Code != c.want {
			t.Errorf("%+v: got %d", c, response.Code)
		}
	}
}
