package table

import (
	"errors"
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// Verify returns an error if rows that were loaded from an untrusted source break
// a rule on which their order depends. No row may have arrived after lastArrival.
// It calls verifyRow for each row, unranked ones too, so that the owner can check
// what the words mean.
func (t *Rows) Verify(lastArrival int64, verifyRow func(r Row, words []int64) error) error {
	var arrivals, previous []int64
	var room Words
	for r := range t.Each {
		l, words := t.layout, t.Words(r, &room)
		arrivals = append(arrivals, words[l.Arrival])
		if l.Carry > 0 && words[l.Previous] != number.Unset {
			previous = append(previous, words[l.Previous])
		}
		if err := verifyRow(r, words); err != nil {
			return err
		}
	}
	if !distinctUpTo(arrivals, lastArrival) || !distinctUpTo(previous, math.MaxInt32) {
		return errors.New("a row's place among its ties is impossible")
	}
	return nil
}

// distinctUpTo reports whether words all differ and lie from 0 to most. It reorders them.
func distinctUpTo(words []int64, most int64) bool {
	slices.Sort(words)
	n := len(words)
	return n == 0 || words[0] >= 0 && words[n-1] <= most && len(slices.Compact(words)) == n
}
