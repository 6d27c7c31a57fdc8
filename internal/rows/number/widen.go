package number

import "math"

// Widen returns v as a word of type t, and whether t can hold it. Unless t is v's own
// type, v is exact, and t is Float, which rounds, or has more digits.
func (v Value) Widen(t Type) (word int64, ok bool) {
	if t == Float && v.Type != Float {
		return FloatValue(v.Float()).Word, true
	}
	word = v.Word
	for range t - v.Type {
		if word > math.MaxInt64/10 || word < -math.MaxInt64/10 {
			return 0, false
		}
		word *= 10
	}
	return word, true
}
