package number

import (
	"bytes"
	"errors"
	"math"
	"strconv"
)

// Redis's commands read numbers by their own rules, which are mostly those of
// the C library. This file has them.

const cSpaces = " \t\n\v\f\r"

// ParseInt reads an integer as Redis does: only as it would be printed, with
// no plus sign, space or leading zero.
func ParseInt(text []byte) (int64, bool) {
	negative := len(text) > 1 && text[0] == '-'
	digits := text
	if negative {
		digits = text[1:]
	}
	if len(digits) == 0 || len(digits) > 19 || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	var n uint64
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	if negative {
		return -int64(n), n <= -math.MinInt64
	}
	return int64(n), n <= math.MaxInt64
}

// ParseFloat reads a score as Redis does. It takes the infinities, but neither
// NaN nor a number too large or too small for a float.
func ParseFloat(text []byte) (float64, bool) {
	if n, ok := parseDigits(text); ok {
		return float64(n), true
	}
	f, inRange, ok := strtod(text)
	return f, ok && inRange
}

// ParseBound reads one end of a range of scores, such as 5, (5 or -inf. Redis
// is more lenient here than with a score: nothing at all is 0, spaces may lead,
// and a number out of range is rounded. The Bound borrows text.
func ParseBound(text []byte) (b Bound, ok bool) {
	text, b.Exclusive = bytes.CutPrefix(text, []byte{'('})
	if len(text) == 0 {
		return b, true
	}
	b.Text = bytes.TrimLeft(text, cSpaces)
	b.Float, _, ok = strtod(b.Text)
	return b, ok
}

// ParseCursor reads the cursor of a scan as Redis does.
func ParseCursor(text []byte) (uint64, bool) {
	cursor, err := strconv.ParseUint(string(bytes.TrimPrefix(bytes.TrimLeft(text, cSpaces), []byte{'+'})), 10, 64)
	return cursor, err == nil
}

// strtod reads all of text as C does, which unlike Go takes a hexadecimal
// number without an exponent, takes no underscores, and reports underflow.
func strtod(text []byte) (f float64, inRange, ok bool) {
	_, digits := cutSign(text)
	exponent := "eE"
	if len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x' {
		if digits, exponent = digits[2:], "pP"; !bytes.ContainsAny(digits, exponent) {
			text = append(bytes.Clone(text), "p0"...)
		}
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(f) || bytes.IndexByte(text, '_') >= 0 {
		return 0, false, false
	}
	if f != 0 {
		return f, err == nil, true
	}
	if end := bytes.IndexAny(digits, exponent); end >= 0 {
		digits = digits[:end]
	}
	return f, len(bytes.Trim(digits, "0.")) == 0, true
}

// AppendPlain appends a finite f as HINCRBYFLOAT stores it at the first level: with no exponent,
// and at most 17 digits after the point.
func AppendPlain(dst []byte, f float64) []byte {
	const mostDecimals = 17
	text := strconv.AppendFloat(nil, f, 'f', -1, 64)
	if _, decimals, _ := bytes.Cut(text, []byte{'.'}); len(decimals) > mostDecimals {
		text = strconv.AppendFloat(text[:0], f, 'f', mostDecimals, 64)
		text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte{'.'})
	}
	if string(text) == "-0" {
		text = text[1:]
	}
	return append(dst, text...)
}
