package number

import (
	"bytes"
	"math"
	"strconv"
)

// ParseDuration is Parse for an exact type that holds seconds. It also reads
// m:ss and h:mm:ss, with an optional sign and fraction. Each part after the
// first has two digits and is below 60.
func (t Type) ParseDuration(text []byte) (int64, Fit) {
	if bytes.IndexByte(text, ':') < 0 {
		return t.Parse(text)
	}
	negative, text := cutSign(text)
	first, text := cutDigits(text)
	seconds, fit := numeral{whole: first}.units(0)
	for parts := 0; parts < 2 && len(text) >= 3 && text[0] == ':'; parts++ {
		part, ok := parseDigits(text[1:3])
		if !ok || part >= 60 {
			return 0, NotANumber
		}
		if seconds > (math.MaxInt64-part)/60 {
			fit = TooLarge
		}
		seconds, text = seconds*60+part, text[3:]
	}
	var fraction []byte
	if len(text) > 1 && text[0] == '.' {
		fraction, text = cutDigits(text[1:])
	}
	switch {
	case len(first) == 0 || len(text) > 0:
		return 0, NotANumber
	case fit != Fits:
		return 0, fit
	}
	var buf [20]byte
	return numeral{negative: negative, whole: strconv.AppendInt(buf[:0], seconds, 10), fraction: fraction}.units(int64(t))
}

// AppendDuration appends an exact value, which holds seconds, as people read it:
// 0:07.500, 1:29.179 or 1:02:03.000.
func (v Value) AppendDuration(dst []byte) []byte {
	units, one := uint64(v.Word), powersOfTen[v.Type]
	if v.Word < 0 {
		dst, units = append(dst, '-'), -units
	}
	seconds := units / one
	if seconds < 3600 {
		dst = strconv.AppendUint(dst, seconds/60, 10)
	} else {
		dst = strconv.AppendUint(dst, seconds/3600, 10)
		dst = appendPart(dst, ':', seconds/60%60, 100)
	}
	dst = appendPart(dst, ':', seconds%60, 100)
	if v.Type == Int {
		return dst
	}
	return appendPart(dst, '.', units%one, one)
}
