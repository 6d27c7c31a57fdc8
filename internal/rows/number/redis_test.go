package number

import (
	"math"
	"testing"
)

func TestParseInt(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "-7": -7, "9223372036854775807": math.MaxInt64, "-9223372036854775808": math.MinInt64,
	} {
		if got, ok := ParseInt([]byte(text)); !ok || got != want {
			t.Errorf("ParseInt(%q) = %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{
		"", "-", "-0", "07", "+7", " 7", "7 ", "7.0", "9223372036854775808", "-9223372036854775809", "18446744073709551617",
	} {
		if got, ok := ParseInt([]byte(text)); ok {
			t.Errorf("ParseInt(%q) = %d", text, got)
		}
	}
}

func TestParseFloatAndBound(t *testing.T) {
	for _, c := range []struct {
		text         string
		want         float64
		score, bound bool
	}{
		{"007", 7, true, true},
		{"9007199254740993", 1 << 53, true, true},
		{"1.0E10", 1e10, true, true},
		{"0.0e5", 0, true, true},
		{"1e-320", 1e-320, true, true},
		{"-Infinity", math.Inf(-1), true, true},
		{"-0x1e", -30, true, true},
		{"0x0p9", 0, true, true},
		{"1e400", math.Inf(1), false, true},
		{"1e-400", 0, false, true},
		{"", 0, false, true},
		{" 2", 2, false, true},
		{"(2", 2, false, true},
		{" ", 0, false, false},
		{"2 ", 0, false, false},
		{"nan", 0, false, false},
		{"0x1_0", 0, false, false},
	} {
		if got, ok := ParseFloat([]byte(c.text)); ok != c.score || ok && got != c.want {
			t.Errorf("ParseFloat(%q) = %v, %v", c.text, got, ok)
		}
		if got, ok := ParseBound([]byte(c.text)); ok != c.bound || ok && got.Float != c.want {
			t.Errorf("ParseBound(%q) = %v, %v", c.text, got, ok)
		}
	}
}

func TestAppendPlain(t *testing.T) {
	for f, want := range map[float64]string{
		10.1: "10.1", 1e20: "100000000000000000000", 1.5e-7: "0.00000015", 1.234e-16: "0.00000000000000012", -1e-20: "0",
	} {
		if got := string(AppendPlain(nil, f)); got != want {
			t.Errorf("AppendPlain(%v) = %s, want %s", f, got, want)
		}
	}
}
