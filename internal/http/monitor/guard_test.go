package monitor_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

func TestUsersSeeWhatTheirRulesAllow(t *testing.T) {
	users := servertest.Users(t, "user viewer on >p %R~* +@read\nuser scraper on >p +info\nuser default on nopass %R~cup:* +lb.top\n")
	s := newSite(t, nil, access.Guard{Users: users, Hosts: []string{"Scores.example"}})
	for _, c := range []struct {
		host, user, path string
		want             int
	}{
		{"localhost", "", "/", http.StatusOK},
		{"localhost", "", "/metrics", http.StatusUnauthorized},
		{"localhost", "stranger", "/", http.StatusUnauthorized},
		{"localhost", "viewer", "/", http.StatusOK},
		{"localhost", "viewer", "/metrics", http.StatusForbidden},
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
