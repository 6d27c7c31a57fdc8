package web_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var screenshots = flag.String("screenshots", "", "save pictures of the page in this `directory`")

// A chromium is a tab of headless Chromium.
type chromium struct {
	t   *testing.T
	ctx context.Context
}

func startChromium(t *testing.T) *chromium {
	t.Helper()
	program := findProgram(t, "chromium", "chromium-browser", "google-chrome")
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
	return &chromium{t, ctx}
}

func (c *chromium) do(steps ...chromedp.Action[chromedp.Void]) {
	c.t.Helper()
	if err := chromedp.Do(c.ctx, steps...); err != nil {
		c.t.Fatal(err)
	}
}

func (c *chromium) open(address string)   { c.do(chromedp.Navigate(address)) }
func (c *chromium) click(selector string) { c.do(chromedp.Click(chromedp.CSS(selector))) }

func (c *chromium) pressDown(selector string) {
	c.do(chromedp.SendKeys(chromedp.CSS(selector), kb.ArrowDown))
}

func (c *chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression))
}

func (c *chromium) middleOf(selector string) (x, y float64) {
	c.t.Helper()
	const middle = `(({x, y, width, height}) => [x + width/2, y + height/2])(document.querySelector(%q).getBoundingClientRect())`
	at, err := chromedp.Run(c.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(middle, selector)))
	if err != nil {
		c.t.Fatal(err)
	}
	return at[0], at[1]
}

func (c *chromium) photograph(name string) {
	c.t.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600)
	}
	if err != nil {
		c.t.Fatal(err)
	}
}
