package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/web"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A site is the page of a server, and a client to write with.
type site struct {
	http.Handler
	db     *core.DB
	t      *testing.T
	client *servertest.Client
}

// newSite has the board "cup", in the second month of its life.
func newSite(t *testing.T) *site {
	t.Helper()
	srv := servertest.Start(t, server.Options{ManualClock: true})
	s := &site{db: (*core.DB)(srv.DB), t: t, client: srv.Dial()}
	s.letIn(acl.OneUser(""))
	s.run("LB.CLOCK 2026-02-01T00:00:00Z", "LB.CREATE cup BY goals DESC FIELD note TEXT PERIOD month TEAMS 1",
		"LB.JOIN cup red ann <script>", "LB.JOIN cup blue bob cy",
		"LB.WRITE cup ann SET goals 9", "LB.WRITE cup bob SET goals 8", "LB.WRITE cup cy SET goals 7",
		"LB.CLOCK 2026-03-01T00:00:00Z",
		"LB.WRITE cup bob SET goals 6", "LB.WRITE cup <script> SET goals 5 SET note <img/src=x/onerror=alert(1)>",
		"LB.WRITE cup cy SET goals 4", "LB.WRITE cup ann SET goals 3")
	return s
}

func (s *site) letIn(users *acl.Users) {
	s.Handler = access.Guard{Users: users, AnyHost: true}.Wrap(web.New(s.db), access.FailInText)
}

// run sends commands whose arguments are set off by single spaces.
func (s *site) run(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		if err := s.client.Do(strings.Split(command, " ")...).Err(); err != nil {
			s.t.Fatalf("%s: %v", command, err)
		}
	}
}

// ladder makes a board in which member mN has rank N.
func (s *site) ladder(rows int) {
	s.run("LB.CREATE ladder BY n ASC")
	for i := 1; i <= rows; i++ {
		s.run(fmt.Sprintf("LB.WRITE ladder m%d SET n %[1]d", i))
	}
}

func (s *site) request(method, link string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequest(method, "/"+strings.TrimPrefix(link, "./"), nil))
	return response
}

func (s *site) get(link string) string {
	s.t.Helper()
	response := s.request(http.MethodGet, link)
	body := response.Body.String()
	if response.Code != http.StatusOK || !strings.HasSuffix(body, "</html>\n") {
		s.t.Fatalf("%s: status %d\n%s", link, response.Code, body)
	}
	return body
}

var tag = regexp.MustCompile(`<[^>]*>`)

// texts returns, as a reader sees it, what the pattern's group matches each time.
func texts(page, pattern string) string {
	var found []string
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(match[1], " "))), " "))
	}
	return strings.Join(found, " | ")
}

const (
	rows    = `<tr data-key[^>]*>(.*?)</tr>`
	ranks   = `data-rank="(\d+)"`
	sought  = `aria-current="true">(.*?)</tr>`
	cards   = `<a class="card"[^>]*>(.*?)</a>`
	notice  = `notice">(.*?)<`
	summary = `</h1>\s*<p class="summary">(.*?)</p>`
)

// linkTo is the pattern of the address behind a label.
func linkTo(label string) string { return `<a href="([^"]*)"[^>]*>` + label + `</a>` }

// follow returns where a reader gets by clicking on the labels in turn.
func (s *site) follow(link string, labels ...string) string {
	s.t.Helper()
	for _, label := range labels {
		next, _, _ := strings.Cut(texts(s.get(link), linkTo(regexp.QuoteMeta(label))), " | ")
		if next == "" {
			s.t.Fatalf("%s has no link %s", link, label)
		}
		link = next
	}
	return link
}

func (s *site) expect(link, pattern, want string) {
	s.t.Helper()
	if got := texts(s.get(link), pattern); got != want {
		s.t.Errorf("%s:\ngot  %s\nwant %s", link, got, want)
	}
}

func TestViews(t *testing.T) {
	s := newSite(t)
	const note = "<img/src=x/onerror=alert(1)>"
	for query, want := range map[string]string{
		"":                              "1 ▲ 1 bob blue 6 – | 2 new <script> red 5 " + note + " | 3 = cy blue 4 – | 4 ▼ 3 ann red 3 –",
		"period=2026-02":                "1 ann red 9 – | 2 bob blue 8 – | 3 cy blue 7 –",
		"view=teams":                    "1 = blue 10 | 2 = red 8",
		"view=team:red":                 "1 new <script> 5 " + note + " | 2 ▼ 1 ann 3 –",
		"view=team:blue&period=2026-02": "1 bob 8 – | 2 cy 7 –",
		"view=team:none":                "",
	} {
		s.expect("board?key=cup&"+query, rows, want)
	}
	s.expect("board?key=cup", `<option[^>]*>(.*?)<`, "This month | 2026-02 | All members | Teams | blue | red")
	s.expect("board?key=cup&period=month:-1&view=team:red", `selected>(.*?)<`, "2026-02 | red")

	s.run("LB.HIDE cup bob")
	s.expect("board?key=cup&member=bob", notice, "No member called 'bob' has a rank here. A name must match exactly.")
}

func TestARatioHasItsOwnColumn(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE aim BY hits/shots DESC RANKS SHARED 1", "LB.WRITE aim a SET hits 1 SET shots 3",
		"LB.WRITE aim b SET hits 2 SET shots 6", "LB.WRITE aim c SET hits 0 SET shots 0")
	s.expect("board?key=aim", rows, "1 a 0.333 1 3 | 1 b 0.333 2 6 | 3 c – 0 0")

	t.Log("It has the digits that tell neighbours apart, beyond those of a float too.")
	s.run("LB.WRITE aim a SET hits 10 SET shots 10", "LB.WRITE aim b SET hits 9996 SET shots 10000")
	s.expect("board?key=aim&columns=hits/shots", rows, "1 a 1.0000 | 2 b 0.9996 | 3 c –")
	s.run("LB.WRITE aim b SET hits 999999999999999999 SET shots 1000000000000000000")
	s.expect("board?key=aim&columns=hits/shots&rows=2", rows, "1 a 1.000000000000000000 | 2 b 0.999999999999999999")
}

func TestSearchingAndPaging(t *testing.T) {
	s := newSite(t)
	s.ladder(25)
	const board = "board?key=ladder&rows=3"
	s.expect(board+"&member=m12+", ranks, "11 | 12 | 13")
	s.expect(board+"&member=m12+", sought, "12 m12 12")
	s.expect(board+"&member=m25", ranks, "23 | 24 | 25")
	s.expect(board+"&member=m25", linkTo("Next"), "")
	s.expect(board+"&offset=1000", ranks, "25")
	for label, want := range map[string]string{"Top": "1 | 2 | 3", "Previous": "8 | 9 | 10", "Next": "14 | 15 | 16"} {
		s.expect(s.follow(board+"&member=m12", label), ranks, want)
	}

	t.Log("The member stays marked through Next and Previous, and at another size.")
	back := s.follow(board+"&member=m12", "Next", "Previous")
	s.expect(back, sought, "12 m12 12")
	s.expect(s.follow(back, "Show 100 rows"), sought, "12 m12 12")
	s.expect(s.follow(back, "Show 100 rows", "Show 10 rows"), sought, "12 m12 12")
	s.expect(s.follow("board?key=cup&offset=3", "Previous"), ranks, "1 | 2 | 3 | 4")
}

func TestAnyNameStaysTextAndCanBeFollowed(t *testing.T) {
	for _, name := range []string{`"><script>alert(1)</script>`, "a&b=c#d%", "../..", "\xff\r\n", `"\x41"`, "\u202eabc", "javascript:alert(1)"} {
		s := newSite(t)
		s.run("DEL cup", "LB.CREATE "+name+" BY n ASC FIELD note TEXT TEAMS 1", "LB.JOIN "+name+" "+name+" "+name,
			"LB.WRITE "+name+" "+name+" SET n 1 SET note "+name)
		list := s.get("")
		link := texts(list, `<a class="card"[^>]* href="([^"]*)"`)
		board := s.get(link)
		member := s.get(texts(board, `<td class="name"><a href="([^"]*)"`))
		team := s.get(link + "&view=" + url.QueryEscape(texts(board, `"members of"><option value="([^"]*)"`)))
		if texts(member, sought) == "" || texts(team, ranks) != "1" {
			t.Errorf("%q: the links lead elsewhere", name)
		}
		problem := s.request(http.MethodGet, link+"&period="+url.QueryEscape(name)).Body.String()
		for _, page := range []string{list, board, member, team, problem} {
			if strings.Count(page, "<script") != 1 || strings.ContainsAny(page, "\r\u202e") || !utf8.ValidString(page) {
				t.Errorf("%q reached the page as it is:\n%s", name, page)
			}
		}
	}
}

func TestRequestsThatAreRefused(t *testing.T) {
	s := newSite(t)
	s.run("ZADD plain 1 a", "LB.TEMPLATE SET no BY n ASC")
	for _, c := range []struct {
		method, link string
		status       int
		want         string
	}{
		{http.MethodPost, "board?key=cup", http.StatusMethodNotAllowed, ""},
		{http.MethodDelete, "", http.StatusMethodNotAllowed, ""},
		{http.MethodGet, "templates/list.html", http.StatusNotFound, ""},
		{http.MethodGet, "board?key=none", http.StatusNotFound, "no board called 'none'"},
		{http.MethodGet, "board?key=plain", http.StatusNotFound, "no board called 'plain'"},
		{http.MethodGet, "board?key=cup&period=1999-01", http.StatusNotFound, "1999-01"},
		{http.MethodGet, "board?key=cup&rows=101", http.StatusBadRequest, "rows takes a number from 1 to 100"},
		{http.MethodGet, "board?key=cup&offset=-1", http.StatusBadRequest, "offset takes"},
		{http.MethodGet, "board?key=cup&view=x", http.StatusBadRequest, "view takes"},
		{http.MethodGet, "board?key=cup&columns=goals,gaols", http.StatusBadRequest, "no field 'gaols'"},
		{http.MethodGet, "board?key=cup&group=note&value=x", http.StatusBadRequest, "GROUP"},
		{http.MethodGet, "?db=16", http.StatusBadRequest, "db takes"},
	} {
		response := s.request(c.method, c.link)
		if body := html.UnescapeString(response.Body.String()); response.Code != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s %s: status %d\n%s", c.method, c.link, response.Code, body)
		}
		if !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s %s: no content policy", c.method, c.link)
		}
	}
}
