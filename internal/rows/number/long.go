package number

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A LongDouble is a number as C's long double holds it on x86-64, where Redis uses
// one for HINCRBYFLOAT. The zero value is 0.
type LongDouble struct{ float *big.Float }

const (
	longDoubleBits = 64
	// What big.Float.MantExp gives for the largest long double, and for the least number that is not rounded to 0.
	longDoubleMaxExp, longDoubleMinExp = 16384, -16445
	// longDoubleText is the longest text that Redis reads as one.
	longDoubleText = 5*1024 - 1
)

// ParseLongDouble is ParseFloat for a LongDouble. Its time is bounded.
func ParseLongDouble(text []byte) (LongDouble, bool) {
	if len(text) > longDoubleText {
		return LongDouble{}, false
	}
	rough, fitsFloat, ok := strtod(text)
	switch {
	case !ok:
		return LongDouble{}, false
	case fitsFloat && (rough == 0 || math.IsInf(rough, 0)):
		return LongDouble{big.NewFloat(rough)}, true
	case !fitsFloat && exponentIsFar(text):
		return LongDouble{}, false
	}
	// A fraction is exact, so the number is rounded only once.
	exact, ok := new(big.Rat).SetString(string(text))
	if !ok {
		return LongDouble{}, false
	}
	f := new(big.Float).SetPrec(longDoubleBits).SetRat(exact)
	exp := f.MantExp(nil)
	return LongDouble{f}, longDoubleMinExp <= exp && exp <= longDoubleMaxExp
}

// exponentIsFar reports whether a number that is not 0 has an exponent that puts it
// out of a long double's range, whatever its digits.
func exponentIsFar(text []byte) bool {
	markers, most := "eE", longDoubleText-longDoubleMinExp/3
	if bytes.ContainsAny(text, "xX") {
		markers, most = "pP", 4*longDoubleText-longDoubleMinExp
	}
	i := bytes.IndexAny(text, markers)
	if i < 0 {
		return false
	}
	exponent, err := strconv.Atoi(string(text[i+1:]))
	return err != nil || exponent > most || exponent < -most
}

// IsInf reports whether x is an infinity.
func (x LongDouble) IsInf() bool { return x.float != nil && x.float.IsInf() }

// Add returns x + y, or false if that is not finite.
func (x LongDouble) Add(y LongDouble) (LongDouble, bool) {
	if x.IsInf() || y.IsInf() {
		return LongDouble{}, false
	}
	zero := new(big.Float)
	sum := new(big.Float).SetPrec(longDoubleBits).Add(cmp.Or(x.float, zero), cmp.Or(y.float, zero))
	return LongDouble{sum}, sum.MantExp(nil) <= longDoubleMaxExp
}

// Append appends a finite x as HINCRBYFLOAT stores it: rounded to 17 digits after
// the point, less the zeros at their end.
func (x LongDouble) Append(dst []byte) []byte {
	if x.float == nil || x.float.MantExp(nil) < -longDoubleBits { // Its digits would take long, and all be dropped.
		return append(dst, '0')
	}
	text := strings.TrimSuffix(strings.TrimRight(x.float.Text('f', 17), "0"), ".")
	if text == "-0" {
		text = "0"
	}
	return append(dst, text...)
}
