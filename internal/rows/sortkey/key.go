package sortkey

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Key is the first 64 bits of a code that orders as rows do. The code of a
// row is the codes of its terms, one after another. A whole number's is seven
// bits for its sign and length and then its digits, so the small numbers that
// boards hold leave room for the terms after them: a score below a million, a
// time below 1,000 and a count below 100 take 55 bits together.
//
// A row that is ahead of another never has the greater key. Rows with equal
// keys need Order.Compare.
type Key struct {
	bits uint64
	used uint
}

const (
	headBits  = 7
	headZero  = 64  // of 0; the heads of negative numbers are below it
	headHuge  = 126 // of all numbers from 1<<61 up
	headUnset = 127
)

// Key returns the key of a row.
func (o Order) Key(row []int64) Key {
	var k Key
	for _, t := range o {
		word := t.ascending(row)
		switch t.Kind {
		case Exact:
			k = k.whole(word)
		case Float:
			k = k.float(word)
		case Ratio:
			k = k.ratio(t.fraction(row))
		case Distinct:
			k = k.ThenDistinct(word)
		}
		if k.used >= 64 {
			break
		}
	}
	return k
}

// append appends the low n bits of v, as far as they fit.
func (k Key) append(v uint64, n uint) Key {
	return Key{k.bits | v<<(64-n)>>k.used, k.used + n}
}

func (k Key) whole(v int64) Key {
	switch {
	case v == number.Unset:
		return k.append(headUnset, headBits)
	case v >= 1<<61:
		return k.append(headHuge, headBits).append(uint64(v), 63)
	}
	// The leading digit follows from the length, so it is left out. For a
	// negative number, the longer the smaller.
	sign := uint(v >> 63)
	length := uint(bits.Len64(uint64(v) ^ uint64(v>>63)))
	return k.append(uint64(headZero+(length^sign)), headBits).append(uint64(v), max(length, 1)-1)
}

// float appends the ascending word of a float. Most scores are whole numbers, whose last
// bits are zero, and many are tied. So the fractions between two whole numbers are squeezed
// into the upper half of that gap, which leaves the lower half to the terms that follow.
// See BenchmarkTemplate.
func (k Key) float(word int64) Key {
	if word == number.Unset {
		return k.append(math.MaxUint64, 64)
	}
	const mantissaBits, wholeExponent = 52, 1075 // from that exponent on, all floats are whole
	code, exponent := uint64(word)+1<<63, (word^word>>63)>>mantissaBits
	fractionBits := uint(min(max(wholeExponent-exponent, 0), mantissaBits))
	if fractionBits == 0 {
		return k.append(code, 64)
	}
	spare := fractionBits - 1
	fraction := code & (1<<fractionBits - 1)
	if fraction == 0 {
		return k.append(code>>spare, 64-spare)
	}
	return k.append(code-fraction+1<<spare+fraction/2, 64)
}

// ratio appends the quotient, rounded down, and then the bits of what is left.
func (k Key) ratio(numerator, divisor int64) Key {
	if numerator == number.Unset {
		return k.whole(numerator)
	}
	quotient, rest := numerator/divisor, numerator%divisor
	if rest < 0 {
		quotient, rest = quotient-1, rest+divisor
	}
	fraction, _ := bits.Div64(uint64(rest), 0, uint64(divisor))
	return k.whole(quotient).append(fraction, 64)
}

// ThenDistinct appends an ascending Distinct term.
func (k Key) ThenDistinct(word int64) Key {
	k = k.whole(word)
	if word != number.Unset {
		k.used = 64 // no later term can matter
	}
	return k
}

// Then appends a name, as the last term.
func (k Key) Then(name []byte) Key {
	var start [8]byte
	copy(start[:], name)
	return k.append(binary.BigEndian.Uint64(start[:]), 64)
}

// Low returns the least key of any row that starts with k's terms.
func (k Key) Low() uint64 { return k.bits }

// High returns the greatest key of any row that starts with k's terms.
func (k Key) High() uint64 { return k.bits | math.MaxUint64>>k.used }
