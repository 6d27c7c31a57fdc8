package command

import (
	"math"
	"strconv"
	"testing"
)

func FuzzParseInt(f *testing.F) {
	for _, seed := range []string{
		"", "-", "0", "-0", "01", "+1", " 1", "1.0", "-17", "9223372036854775808", "-9223372036854775809",
		"18446744073709551617", strconv.Itoa(math.MaxInt), strconv.Itoa(math.MinInt),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, _ := strconv.ParseInt(text, 10, 64)
		canonical := strconv.FormatInt(want, 10) == text
		if got, err := ParseInt([]byte(text)); canonical != (err == nil) || canonical && got != want {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	})
}
