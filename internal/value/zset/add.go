package zset

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Pair is a member and the score to write. Text is the score as it was
// given, if it was, which a board reads exactly.
type Pair struct {
	Member []byte
	Score  float64
	Text   []byte
}

// Flags are the options of ZADD.
type Flags uint8

// The flags: NX, XX, GT, LT and INCR.
const (
	OnlyNew Flags = 1 << iota
	OnlyExisting
	OnlyGreater
	OnlyLess
	Increment
)

// Added is what ZADD did.
type Added struct {
	New, Changed int // members; Changed includes New
	// Applied says that the flags let the last pair through, and Score is then
	// that member's score.
	Applied bool
	Score   number.Value
}

// ErrNaN refuses a score that is not a number, such as the sum of inf and -inf.
var ErrNaN = fault.New(fault.ErrRange, "resulting score is not a number (NaN)")

// Add writes pairs from left to right. With Increment there is only one.
func (s *Set) Add(pairs []Pair, flags Flags) (Added, error) {
	var did Added
	for _, p := range pairs {
		if math.IsNaN(p.Score) {
			return did, ErrNaN
		}
	}
	for _, p := range pairs {
		score, ok := p.Score, true
		if flags != 0 {
			score, ok = s.judge(p, flags)
		}
		did.Applied = ok
		if !ok {
			continue
		}
		if math.IsNaN(score) {
			return did, ErrNaN
		}
		added, changed := s.Put(p.Member, score)
		if added {
			did.New++
		}
		if changed {
			did.Changed++
		}
		did.Score = number.FloatValue(score)
	}
	return did, nil
}

// judge returns the score that p gives its member, and whether flags allow it.
func (s *Set) judge(p Pair, flags Flags) (score float64, ok bool) {
	present, exists := s.Score(p.Member)
	if !exists {
		return p.Score, flags&OnlyExisting == 0
	}
	old, score := present.Float(), p.Score
	if flags&Increment != 0 {
		score += old
	}
	refused := flags&OnlyNew != 0 || flags&OnlyGreater != 0 && score <= old || flags&OnlyLess != 0 && score >= old
	return score, !refused
}
