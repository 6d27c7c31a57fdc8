package sortkey

import (
	"math"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

func TestKeysOfFloatsFollowTheirOrder(t *testing.T) {
	words := []int64{number.Unset, math.MaxInt64, -math.MaxInt64}
	for _, f := range []float64{0, 5e-324, 0.5, 1, 1.5, 2, 3, 95, 1e6, 1<<51 + 0.5, 1 << 52, 1 << 53, math.MaxFloat64, math.Inf(1)} {
		for step := int64(-2); step <= 2; step++ {
			words = append(words, number.FloatValue(f).Word+step, number.FloatValue(-f).Word+step)
		}
	}
	for _, desc := range []bool{false, true} {
		order := Order{{Kind: Float, Desc: desc}, {Word: 1}}
		for _, a := range words {
			for _, b := range words {
				ahead, behind := []int64{a, number.Unset}, []int64{b, -math.MaxInt64}
				if order.Compare(ahead, behind) < 0 && order[:1].Key(ahead).High() > order.Key(behind).Low() {
					t.Fatalf("descending %t: %#x is ahead of %#x, but may have the greater key", desc, a, b)
				}
			}
		}
		whole := number.FloatValue(1e6).Word
		if order.Key([]int64{whole, 1e6}).Low() >= order.Key([]int64{whole, 1e6 + 1}).Low() {
			t.Errorf("descending %t: a whole number leaves no room for the next term", desc)
		}
	}
}
