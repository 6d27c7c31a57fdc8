package zset

import "math"

// A score is kept as a word. Most scores are whole numbers, and those below
// wholeLimit are their own words, which take few bytes. Any other score is its
// bits plus wholeLimit. The two cannot meet, since the bits that would lead to
// the word of a whole number are those of a NaN.
const wholeLimit = 1 << 51

// wordOf returns the word of a score, which is not NaN. Both zeros become 0.
func wordOf(score float64) int64 {
	if math.Abs(score) < wholeLimit && float64(int64(score)) == score {
		return int64(score)
	}
	return int64(math.Float64bits(score)) + wholeLimit
}

func scoreOf(word int64) float64 {
	if -wholeLimit < word && word < wholeLimit {
		return float64(word)
	}
	return math.Float64frombits(uint64(word - wholeLimit))
}
