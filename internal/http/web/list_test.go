package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

const (
	keys = `<h2>(.*?)</h2>`
	home = `class="brand" href="([^"]*)"`
)

func TestTheListLeadsToEveryBoard(t *testing.T) {
	s := newSite(t)
	s.run("ZADD plain 1 a")
	s.expect("", cards, "cup 2026-03 · 4 members 1 bob 6 2 <script> 5 3 cy 4")
	var all []string
	for i := range 300 {
		all = append(all, fmt.Sprintf("x%03d", i))
		s.run("LB.CREATE " + all[i] + " BY n ASC")
	}
	between := func(from, to int) string { return strings.Join(all[from:to], " | ") }
	s.expect("", summary, "Database 0 · 301 boards")
	s.expect(s.follow("", "Next"), keys, between(59, 119))
	s.expect(s.follow("?prefix=x", "Next", "Next", "Previous"), keys, between(60, 120))
	s.expect(s.follow("?prefix=x1", "Next"), keys, between(160, 200))
	s.expect("?prefix=x25", summary, "Database 0 · 10 boards")
	s.expect("?prefix=y", notice, "No board's key starts with 'y'.")
	s.expect("?key=zzz", keys, between(240, 300))
	s.expect(s.follow("?key=zzz", "Previous"), keys, between(180, 240))

	s.run("SELECT 2", "LB.CREATE cup BY n ASC", "LB.WRITE cup other SET n 1")
	board := texts(s.get(s.follow("", "Database 2")), `<a class="card"[^>]* href="([^"]*)"`)
	s.expect(board, rows, "1 other 1")
	s.expect(texts(s.get(board), home), summary, "Database 2 · 1 board")
}

func TestAUserSeesOnlyItsBoards(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE secret BY n ASC", "SELECT 1", "LB.CREATE secret BY n ASC")
	s.letIn(servertest.Users(t, "user default on nopass %R~cup +lb.top\nuser writer on >p %W~* +@all\nuser scraper on >p ~* +info"))
	s.expect("", keys, "cup")
	s.expect("", summary, "Database 0 · 1 board")
	s.expect("", linkTo("Database 1"), "")
	s.expect("board?key=cup", ranks, "1 | 2 | 3 | 4")
	for _, c := range []struct {
		user, link string
		want       int
	}{
		{"", "/board?key=secret", http.StatusUnauthorized},
		{"", "/board?key=missing", http.StatusUnauthorized},
		{"writer", "/board?key=cup", http.StatusForbidden},
		{"scraper", "/board?key=cup", http.StatusForbidden},
		{"scraper", "/", http.StatusForbidden},
	} {
		request, response := httptest.NewRequest(http.MethodGet, c.link, nil), httptest.NewRecorder()
		if c.user != "" {
			request.SetBasicAuth(c.user, "p")
		}
		s.ServeHTTP(response, request)
		if asks := response.Header().Get("WWW-Authenticate") != ""; response.Code != c.want || asks != (c.user == "") {
			t.Errorf("%+v: got %d, %v", c, response.Code, response.Header())
		}
	}
}
