package fault

import (
	"strings"
	"testing"
)

func TestQuoteKeepsTextOnOneShortLine(t *testing.T) {
	for text, want := range map[string]string{
		`say "王"`:                `'say "王"'`,
		"a\r\n+OK\x1b\xff":       `'a\r\n+OK\x1b\xff'`,
		strings.Repeat("王", 100): "'" + strings.Repeat("王", 42) + "...'",
	} {
		if got := Quote(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
