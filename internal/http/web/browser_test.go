package web_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

var screenshots = flag.String("screenshots", "", "save pictures of the page in this `directory`")

// A browser is a tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		redistest.Missing(t, "chromium is not on PATH")
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root, it does not start otherwise
	)...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return &browser{t, ctx}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// await asks until a JavaScript expression has the wanted value. Errors are no
// reason to stop, since the page may be giving way to another.
func (b *browser) await(expression, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? String(`+expression+`) : "loading"`))
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s:\ngot  %s (%v)\nwant %s", expression, got, err, want)
		}
	}
}

// shows waits until the elements that a selector finds have the wanted texts.
func (b *browser) shows(selector, want string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`Array.from(document.querySelectorAll(%q), (e) => e.textContent).join(" ")`, selector), want)
}

// choose picks from a menu with the keyboard.
func (b *browser) choose(menu, typed string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(menu), typed))
}

func (b *browser) photograph(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

const names = "td.name a"

func TestInABrowser(t *testing.T) {
	b, s := newBrowser(t), newSite(t)
	var down atomic.Bool
	// The page is under a path, as behind a proxy.
	proxy := httptest.NewServer(http.StripPrefix("/ranks", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		s.ServeHTTP(w, r)
	})))
	defer proxy.Close()
	home := proxy.URL + "/ranks/"

	t.Log("A name is text, also after a refresh, which keeps what is being typed.")
	b.do(chromedp.Navigate(home), chromedp.Click(chromedp.CSS("a.card")))
	b.shows(names, "bob <script> cy ann")
	b.shows("td.move", "▲ 1 new = ▼ 3")
	b.do(chromedp.SendKeys(chromedp.CSS("input[type=search]"), "<scr"))
	s.run("LB.WRITE cup <script> ADD goals 10")
	b.shows(names, "<script> bob cy ann")
	b.await(`document.querySelectorAll("main script, main img").length`, "0")

	t.Log("A search marks its member, and the menus choose the view.")
	b.do(chromedp.KeyEvent("ipt>\r"))
	b.shows("[aria-current] a", "<script>")
	b.choose("#view", "r")
	b.shows(names, "<script> ann")
	b.choose("#period", "2")
	b.shows(names, "ann")

	t.Log("The page says when it is out of date, and recovers.")
	b.do(chromedp.Navigate(home + "board?key=ladder"))
	b.shows("h1", "No such board")
	down.Store(true)
	b.shows("#status", "Reconnecting")
	s.ladder(30)
	down.Store(false)
	b.shows("h1", "ladder")
	b.shows("#status", "Live")

	t.Log("It fits a phone and a wall, whatever the names.")
	long := strings.Repeat("W", 300)
	s.run("LB.JOIN cup "+long+" "+long, "LB.WRITE cup "+long+" SET goals 9223372036854775807 SET note "+long, "LB.CREATE "+long+" BY n ASC")
	for screen, size := range map[string][2]int64{"phone": {360, 740}, "wall": {1920, 1080}} {
		b.do(chromedp.EmulateViewport(size[0], size[1]))
		for name, link := range map[string]string{"list": "", "cup": "board?key=cup", "ladder": "board?key=ladder&member=m12"} {
			b.do(chromedp.Navigate(home + link))
			b.photograph(screen + "-" + name)
			b.await(`document.documentElement.scrollWidth <= innerWidth`, "true")
			if screen == "wall" && name == "ladder" {
				b.await(`document.documentElement.scrollHeight <= innerHeight`, "true")
			}
		}
	}
}
