// Package progress draws a progress bar on a terminal, and nothing elsewhere,
// so that logs and pipes stay clean.
package progress

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A Bar shows how far a job has come. Failing to draw it does not fail the job.
type Bar struct {
	bar *progressbar.ProgressBar // nil when there is no terminal
}

// Bytes starts a bar that counts bytes. A total of -1 means that it is unknown.
func Bytes(out io.Writer, label string, total int64) Bar {
	return start(out, label, total, progressbar.OptionShowBytes(true))
}

// Count starts a bar that counts things. A total of -1 means that it is unknown.
func Count(out io.Writer, label string, total int64) Bar {
	return start(out, label, total, progressbar.OptionShowCount())
}

func start(out io.Writer, label string, total int64, unit progressbar.Option) Bar {
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || total == 0 {
		return Bar{}
	}
	return Bar{progressbar.NewOptions64(total, unit,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

// Add advances the bar.
func (b Bar) Add(n int) {
	if b.bar != nil {
		_ = b.bar.Add(n)
	}
}

// Write advances the bar by the length of p.
func (b Bar) Write(p []byte) (int, error) {
	b.Add(len(p))
	return len(p), nil
}

// Done takes the bar off the screen.
func (b Bar) Done() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}
