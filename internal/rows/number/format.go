package number

import (
	"bytes"
	"math"
	"strconv"
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// Append appends v as replies print it.
func (v Value) Append(dst []byte) []byte {
	switch v.Type {
	case Int:
		return strconv.AppendInt(dst, v.Word, 10)
	case Float:
		return AppendFloat(dst, v.Float())
	}
	units, one := uint64(v.Word), powersOfTen[v.Type]
	if v.Word < 0 {
		dst, units = append(dst, '-'), -units
	}
	return appendPart(strconv.AppendUint(dst, units/one, 10), '.', units%one, one)
}

// appendPart appends a separator, and n with as many digits as limit has zeros.
func appendPart(dst []byte, separator byte, n, limit uint64) []byte {
	start := len(dst)
	dst = strconv.AppendUint(dst, limit+n, 10) // the leading 1 keeps the zeros
	dst[start] = separator
	return dst
}

// Natural returns n if v prints as nothing but the digits of n.
func (v Value) Natural() (n uint64, ok bool) {
	if v.Type != Float {
		return uint64(v.Word), v.Type == Int && v.Word >= 0
	}
	f := math.Float64frombits(uint64(v.Word)) // A word without a sign is the float's own bits.
	return uint64(int64(f)), v.Word >= 0 && f <= 1<<62 && f == float64(int64(f))
}

// AppendFloat appends the shortest digits that read back as f, laid out as
// Redis prints a score.
func AppendFloat(dst []byte, f float64) []byte {
	switch abs := math.Abs(f); {
	case abs <= 1<<62 && f == float64(int64(f)):
		if f == 0 && math.Signbit(f) {
			dst = append(dst, '-')
		}
		return strconv.AppendInt(dst, int64(f), 10)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case abs >= 1e-3 && abs < 1e4:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}

	// Redis leaves the exponent out if that takes at most seven added zeros,
	// or at most six digits after the point.
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'e', -1, 64)
	e := start + bytes.IndexByte(dst[start:], 'e')
	exponent, _ := strconv.Atoi(string(dst[e+1:])) // strconv has just printed it
	_, fraction, _ := bytes.Cut(dst[start:e], []byte{'.'})
	if last := exponent - len(fraction); -7 < last && last <= 7 {
		return strconv.AppendFloat(dst[:start], f, 'f', -1, 64)
	}
	return strconv.AppendInt(dst[:e+2], int64(max(exponent, -exponent)), 10)
}
