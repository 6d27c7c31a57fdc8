package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

// A driver works one tab of a browser.
type driver interface {
	open(address string)
	evaluate(expression string) (string, error)
	click(selector string)
	pressDown(selector string) // the arrow key
}

// findProgram returns the path of the first of the names that PATH has, or skips the test.
func findProgram(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	redistest.Missing(t, names[0]+" is not on PATH")
	return ""
}

type browser struct {
	driver
	t *testing.T
}

// await asks until a JavaScript expression has the wanted value. Errors are no
// reason to stop, since the page may be giving way to another.
func (b browser) await(expression, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(40 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		got, err := b.evaluate(`document.readyState == "complete" ? String(` + expression + `) : "loading"`)
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s:\ngot  %s (%v)\nwant %s", expression, got, err, want)
		}
	}
}

// run runs JavaScript once.
func (b browser) run(expression string) {
	b.t.Helper()
	if _, err := b.evaluate(`(` + expression + `, "")`); err != nil {
		b.t.Fatal(err)
	}
}

// refresh saves waiting for the page to refresh itself.
func (b browser) refresh() { b.run("window.refresh()") }

// shows waits until the elements that a selector finds have the wanted texts.
func (b browser) shows(selector, want string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`Array.from(document.querySelectorAll(%q), (e) => e.textContent).join(" ")`, selector), want)
}

const (
	names = "a.member"
	menus = "option:checked"
)

func TestMenusSayWhatTheTableIs(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) driver{
		"Chromium": func(t *testing.T) driver { return startChromium(t) },
		"Firefox":  startFirefox,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testMenus(browser{start(t), t}, newSite(t))
		})
	}
}

func testMenus(b browser, s *site) {
	server := httptest.NewServer(s)
	defer server.Close()
	s.run("LB.CREATE year BY n DESC PERIOD month PERIOD all TEAMS 1", "LB.JOIN year red ann", "LB.JOIN year blue bob",
		"LB.WRITE year ann SET n 2", "LB.WRITE year bob SET n 1")

	b.t.Log("They stay as a month ends, and as a new team scores.")
	b.open(server.URL + "/board?key=year")
	b.shows(names, "ann bob")
	s.run("LB.CLOCK 2026-04-01T00:00:00Z", "LB.JOIN year amber cy", "LB.WRITE year cy SET n 1")
	b.refresh()
	b.shows(names, "cy")
	b.shows("option", "This month 2026-03 All time All members Teams amber")
	b.shows(menus, "This month All members")

	b.t.Log("An arrow key chooses, and the menu keeps the focus.")
	b.pressDown("#period")
	b.shows(names, "ann bob")
	b.await("document.activeElement.id", "period")
	b.pressDown("#view")
	b.shows(names, "red blue")
	b.pressDown("#view")
	b.shows(names, "bob")
	b.shows(menus, "2026-03 blue")

	b.t.Log("They follow Back, within a page and from another.")
	b.run("history.back()")
	b.shows(names, "red blue")
	b.shows(menus, "2026-03 Teams")
	b.click(names)
	b.shows(names, "ann")
	b.shows(menus, "2026-03 red")
	for _, want := range []string{"2026-03 Teams", "2026-03 All members", "This month All members"} {
		b.run("history.back()")
		b.shows(menus, want)
	}
	b.shows(names, "cy")
	b.click("button")
	b.await("location.search", "?key=year&period=month&view=&member=")

	b.t.Log("They agree with the table after a reload, at which a browser may restore a form.")
	b.pressDown("#period")
	b.shows(names, "ann bob")
	b.run("window.old = true, location.reload()")
	b.await("window.old", "undefined")
	b.shows(menus+", "+names, "2026-03 All members ann bob")
}

func TestInChromium(t *testing.T) {
	t.Parallel()
	c, s := startChromium(t), newSite(t)
	b := browser{c, t}
	var hung atomic.Bool
	// The page is under a path, as behind a proxy.
	proxy := httptest.NewServer(http.StripPrefix("/ranks", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for hung.Load() {
			time.Sleep(10 * time.Millisecond)
		}
		s.ServeHTTP(w, r)
	})))
	defer proxy.Close()
	defer hung.Store(false)
	home := proxy.URL + "/ranks/"

	t.Log("A name is text, also after a refresh, which keeps what is being typed.")
	b.open(home)
	b.click("a.card")
	b.shows(names, "bob <script> cy ann")
	b.shows("td.move", "▲ 1 new = ▼ 3")
	c.do(chromedp.SendKeys(chromedp.CSS("input[type=search]"), "<scr"))
	s.run("LB.WRITE cup <script> ADD goals 10")
	b.shows(names, "<script> bob cy ann")
	b.await(`document.querySelectorAll("main script, main img").length`, "0")
	c.do(chromedp.KeyEvent("ipt>\r"))
	b.shows("[aria-current] a.member", "<script>")

	t.Log("A click counts though its row is due to move while the button is down.")
	x, y := c.middleOf("tr:nth-child(2) a.member")
	c.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	s.run("LB.WRITE cup ann ADD goals 20")
	b.run("performance.clearResourceTimings(), window.refresh()")
	b.await(`performance.getEntriesByType("resource").some((e) => e.responseEnd < performance.now() - 700)`, "true")
	c.do(chromedp.MouseEvent(chromedp.MouseReleased, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.shows("[aria-current] a.member", "bob")

	t.Log("The page says how old it is while the server hangs, and recovers.")
	b.open(home + "board?key=ladder")
	b.shows("h1", "No such board")
	// The page keeps the first text, which a busy machine may be too late to see.
	b.run(`new MutationObserver(() => (window.firstAge ||= age.innerText)).observe(age, { childList: true })`)
	hung.Store(true)
	b.await(`/^Not live. Last updated [4-9] seconds ago.$/.test(window.firstAge) || window.firstAge`, "true")
	b.shows("#status", "Reconnecting")
	c.photograph("away")
	s.ladder(100)
	hung.Store(false)
	b.shows("h1", "ladder")
	b.shows("#status, #age:not([hidden])", "Live")

	t.Log("The member that is sought is in sight among 100 rows.")
	b.open(home + "board?key=ladder&member=m80&rows=100")
	b.await(`document.querySelector("[aria-current]").getBoundingClientRect().bottom <= innerHeight`, "true")

	testSizes(b, c, s, home)
}

func testSizes(b browser, c *chromium, s *site, home string) {
	b.t.Log("It fits a phone and a wall, whatever the names.")
	long := strings.Repeat("W", 300)
	s.run("LB.JOIN cup "+long+" "+long, "LB.WRITE cup "+long+" SET goals 9223372036854775807 SET note "+long, "LB.CREATE "+long+" BY n ASC")
	create, write := "LB.CREATE wide BY experience DESC TEAMS 1 PERIOD month", "LB.WRITE wide player_54321 SET experience 1234567890"
	for i := range 8 {
		create += fmt.Sprintf(" FIELD long_statistic_%d INT", i)
		write += fmt.Sprintf(" SET long_statistic_%d 123456789", i)
	}
	s.run(create, "LB.JOIN wide the_northern_wanderers player_54321", write)
	const fits = `Array.from(document.querySelectorAll(%q)).every((e) => e.scrollWidth <= e.clientWidth)`
	for screen, size := range map[string][2]int64{"phone": {390, 844}, "wall": {1920, 1080}} {
		c.do(chromedp.EmulateViewport(size[0], size[1]))
		for name, link := range map[string]string{"list": "", "cup": "board?key=cup", "wide": "board?key=wide", "ladder": "board?key=ladder&member=m12"} {
			b.open(home + link)
			c.photograph(screen + "-" + name)
			b.await(fmt.Sprintf(fits, "html"), "true")
			if name == "wide" {
				b.await(fmt.Sprintf(fits, "#standings, a.member"), "true")
			}
			if screen == "wall" && name == "ladder" {
				b.await(`document.documentElement.scrollHeight <= innerHeight`, "true")
			}
		}
	}
}
