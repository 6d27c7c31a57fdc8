package number

import (
	"bytes"
	"math"
	"strconv"
)

// A Fit says how well a type holds a number.
type Fit uint8

// The fits.
const (
	Fits       Fit = iota
	TooPrecise     // it has more digits after the point than the type
	TooLarge
	NotANumber
)

// Parse reads text as a word of the numeric type t. A number is an optional
// sign, digits with an optional point, and an optional exponent. If it is
// TooPrecise, the word is the number cut off toward zero. The time taken does
// not depend on the exponent.
func (t Type) Parse(text []byte) (int64, Fit) {
	if t == Int {
		if word, ok := parseDigits(text); ok {
			return word, Fits
		}
	}
	n, ok := scan(text)
	if !ok {
		return 0, NotANumber
	}
	if t.Exact() {
		return n.units(int64(t))
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, TooLarge
	}
	return FloatValue(f + 0).Word, Fits // adding zero turns −0 into 0
}

// parseDigits reads the usual number: a few digits and nothing else.
func parseDigits(text []byte) (word int64, ok bool) {
	if len(text) == 0 || len(text) > 18 {
		return 0, false
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		word = word*10 + int64(c-'0')
	}
	return word, true
}

// A numeral is a number as it was written.
type numeral struct {
	negative        bool
	whole, fraction []byte
	exponent        int64
}

func scan(text []byte) (n numeral, ok bool) {
	n.negative, text = cutSign(text)
	n.whole, text = cutDigits(text)
	if len(text) > 0 && text[0] == '.' {
		n.fraction, text = cutDigits(text[1:])
	}
	if len(text) > 0 && text[0]|0x20 == 'e' {
		negative, rest := cutSign(text[1:])
		var digits []byte
		digits, text = cutDigits(rest)
		if len(digits) == 0 {
			return n, false
		}
		for _, c := range digits {
			n.exponent = min(n.exponent*10+int64(c-'0'), 1<<40) // beyond any text's length
		}
		if negative {
			n.exponent = -n.exponent
		}
	}
	return n, len(text) == 0 && len(n.whole)+len(n.fraction) > 0
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func cutDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}

// units returns n in units of the given digit after the point.
func (n numeral) units(digits int64) (word int64, fit Fit) {
	left := int64(len(n.whole)) + n.exponent + digits // digits still to take
	shift := func(digit int64) bool {
		if word > (math.MaxInt64-digit)/10 {
			return false
		}
		word = word*10 + digit
		left--
		return true
	}
	for _, part := range [...][]byte{n.whole, n.fraction} {
		for _, c := range part {
			if left <= 0 && c != '0' {
				fit = TooPrecise
			} else if left > 0 && !shift(int64(c-'0')) {
				return 0, TooLarge
			}
		}
	}
	for left > 0 && word != 0 {
		if !shift(0) {
			return 0, TooLarge
		}
	}
	if n.negative {
		word = -word
	}
	return word, fit
}

// A Bound is one end of a range of scores.
type Bound struct {
	Float float64
	// Text, if it is a number, is what an exact type is compared with.
	Text      []byte
	Exclusive bool
}

// Floor returns the greatest word of type t that is not above b, and whether
// it equals b. The word is Unset, the lowest of all, if there is no such word.
func (t Type) Floor(b Bound) (word int64, equal bool) {
	if t == Float {
		return FloatValue(b.Float + 0).Word, true
	}
	text := b.Text
	word, fit := t.Parse(text)
	if fit == NotANumber { // a spelling that only floats have, or none
		var buf [32]byte
		text = strconv.AppendFloat(buf[:0], b.Float, 'g', -1, 64)
		word, fit = t.Parse(text)
	}
	negative := bytes.HasPrefix(text, []byte{'-'})
	switch {
	case fit == Fits:
		return word, true
	case fit == TooPrecise && negative:
		return word - 1, false
	case fit == TooPrecise:
		return word, false
	case negative:
		return Unset, false
	}
	return math.MaxInt64, false
}
