package board

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

func unsetAll(words []int64) {
	for i := range words {
		words[i] = number.Unset
	}
}

func allUnset(words []int64) bool {
	return !slices.ContainsFunc(words, func(word int64) bool { return word != number.Unset })
}

// An exactSum adds words in 128 bits, so that only the result has to be in range.
type exactSum struct {
	high int64
	low  uint64
}

// plus adds a word. Unset counts as 0.
func (s exactSum) plus(word int64) exactSum {
	if word == number.Unset {
		return s
	}
	low, carry := bits.Add64(s.low, uint64(word), 0)
	return exactSum{s.high + word>>63 + int64(carry), low}
}

// stopped returns the sum, or the end of the range that it has passed.
func (s exactSum) stopped() int64 {
	switch word, inRange := s.word(); {
	case inRange:
		return word
	case s.high < 0:
		return -math.MaxInt64
	}
	return math.MaxInt64
}

// word returns the sum, and whether it is in range.
func (s exactSum) word() (int64, bool) {
	return int64(s.low), s.high == int64(s.low)>>63 && int64(s.low) != number.Unset
}
