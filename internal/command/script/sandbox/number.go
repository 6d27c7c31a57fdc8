package sandbox

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const spaces = " \t\n\v\f\r"

// parseNumber reads a number as C's strtod does, with nothing but spaces around it.
func parseNumber(text string) (float64, bool) {
	text = strings.Trim(text, spaces)
	if strings.Contains(text, "_") {
		return 0, false
	}
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}

// formatNumber is C's %.*g. The sign of a NaN depends on the processor, so it is left out.
func formatNumber(x float64, digits int) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// Truncate converts a number as C does on x86-64. Go leaves the result for a number
// out of range to the processor.
func Truncate(x float64) int64 {
	if x >= -(1<<63) && x < 1<<63 {
		return int64(x)
	}
	return math.MinInt64
}

func (s *Sandbox) toNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		s.Work(numberWork + len(v))
		return parseNumber(string(v))
	}
	return 0, false
}

// ToString returns a string, or the text of a number.
func (s *Sandbox) ToString(v lua.LValue) (text string, ok bool) {
	const digits = 14
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		s.Work(numberWork)
		return formatNumber(float64(v), digits), true
	}
	return "", false
}
