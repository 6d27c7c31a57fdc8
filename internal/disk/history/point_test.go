// Reading directories is tested in the packages that write them, local and node.
package history

import (
	"strings"
	"testing"
)

func TestLimitAsUsersTypeIt(t *testing.T) {
	for text, want := range map[string]string{
		"0":                         "record 0",
		" 1041 ":                    "record 1041",
		"2026-03-01T09:30:00.250Z":  "2026-03-01T09:30:00.25Z",
		"2026-03-01t09:30:00z":      "2026-03-01T09:30:00Z",
		"2026-03-01T10:30+01:00":    "2026-03-01T09:30:00Z",
		"2026-03-01 10:30:00+01:00": "2026-03-01T09:30:00Z",
		"2026-03-01 10:30:00 +0100": "2026-03-01T09:30:00Z",
		"2026-03-01T09:30:00.2509Z": "2026-03-01T09:30:00.25Z",
		"2026-03-01T09:30:00":       "offset from UTC",
		"2026-03-01":                "offset from UTC",
		"-1":                        "a record's number",
		"18446744073709551615":      "a record's number",
		"":                          "a record's number",
	} {
		var l Limit
		err := l.UnmarshalText([]byte(text))
		if err == nil && l.String() != want || err != nil && !strings.Contains(err.Error(), " "+want) {
			t.Errorf("%q: got %v, %v; want %s", text, l, err, want)
		}
	}
}
