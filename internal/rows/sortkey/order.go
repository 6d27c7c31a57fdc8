// Package sortkey compares rows by a list of terms, exactly, and abbreviates a
// row's place in that order to the 64 bits that the index compares.
//
// A row is a slice of words, each as package number defines them.
package sortkey

import (
	"cmp"
	"math/bits"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Kind says how a term is read from a row.
type Kind uint8

// The kinds of term.
const (
	Exact Kind = iota // a word that counts units
	Float             // a word that is a float
	Ratio             // one exact word over another
	// Distinct is an exact word that no two rows share, unless it is unset.
	Distinct
)

// A Term is one step of an Order. An unset term is last in either direction.
type Term struct {
	Word    int
	Divisor int // the other word of a Ratio
	Kind    Kind
	Desc    bool
}

// An Order compares rows term by term.
type Order []Term

// ascending returns the term's word, negated if the term descends. Unset is
// its own negation.
func (t Term) ascending(row []int64) int64 {
	if t.Desc {
		return -row[t.Word]
	}
	return row[t.Word]
}

// fraction returns a Ratio's ascending numerator, or Unset, and its divisor.
func (t Term) fraction(row []int64) (numerator, divisor int64) {
	if divisor = row[t.Divisor]; divisor <= 0 {
		return number.Unset, 0
	}
	return t.ascending(row), divisor
}

// Compare returns a negative number if a is ahead of b, a positive one if it
// is behind, and 0 if they are equal in every term.
func (o Order) Compare(a, b []int64) int {
	for _, t := range o {
		if t.Kind == Ratio {
			if c := t.compareRatios(a, b); c != 0 {
				return c
			}
		} else if a[t.Word] != b[t.Word] {
			return compareWords(t.ascending(a), t.ascending(b))
		}
	}
	return 0
}

// compareWords puts Unset last: less one, the lowest word wraps to the highest.
func compareWords(a, b int64) int { return cmp.Compare(a-1, b-1) }

func (t Term) compareRatios(a, b []int64) int {
	an, ad := t.fraction(a)
	bn, bd := t.fraction(b)
	if an == number.Unset || bn == number.Unset {
		return compareWords(an, bn)
	}
	ahi, alo := multiply(an, bd)
	bhi, blo := multiply(bn, ad)
	return cmp.Or(cmp.Compare(ahi, bhi), cmp.Compare(alo, blo))
}

// multiply returns the 128-bit product of any n and a positive d.
func multiply(n, d int64) (hi int64, lo uint64) {
	uhi, lo := bits.Mul64(uint64(n), uint64(d))
	return int64(uhi) - d&(n>>63), lo
}
