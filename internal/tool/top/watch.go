package top

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/tiebreakdb/tiebreak/internal/display"
)

// Terminal controls.
const (
	home      = "\x1b[H"
	clearLine = "\x1b[2K"
	clearRest = "\x1b[J"
	wrapOff   = "\x1b[?7l"
	wrapOn    = "\x1b[?7h"
)

// Watch shows the table anew whenever it changes, until ctx ends. Only the
// first reading can fail: later errors are shown in the table's place, so that
// a watch outlasts a restart of the server.
func (q *Query) Watch(ctx context.Context, out io.Writer) error {
	defer q.disconnect()
	lines, err := q.look(ctx)
	if err != nil {
		return err
	}
	tick := time.Tick(time.Second)
	for shown := ""; ctx.Err() == nil; {
		if next := frame(out, lines); next != shown {
			if _, err := io.WriteString(out, next); err != nil {
				return err
			}
			shown = next
		}
		select {
		case <-ctx.Done():
		case <-tick:
			lines, err = q.look(ctx)
			if err != nil {
				lines = []string{display.Text(err.Error())}
			}
		}
	}
	return nil
}

// frame draws over the last table on a terminal, and follows it elsewhere.
func frame(out io.Writer, lines []string) string {
	if file, ok := out.(*os.File); ok {
		if _, height, err := term.GetSize(int(file.Fd())); err == nil && height > 1 {
			lines = lines[:min(len(lines), height-1)]
			return home + wrapOff + clearLine + strings.Join(lines, "\n"+clearLine) + "\n" + wrapOn + clearRest
		}
	}
	return strings.Join(lines, "\n") + "\n\n"
}
