package board

import (
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// Scores is a board seen as a sorted set, whose score is the first term: a
// zset.Reader, with the writes that make sense on a board.
type Scores Board

var errNoScore = fault.New(fault.ErrWrongType,
	"sorted-set commands and ADOPT need a board whose first term is a plain field, not a ratio")

// Scores returns b as a sorted set.
func (b *Board) Scores() (*Scores, error) {
	if b.def.Terms[0].Divisor >= 0 {
		return nil, errNoScore
	}
	return (*Scores)(b), nil
}

func (s *Scores) table() *table.Table { return s.series[0].members }
func (s *Scores) field() int          { return s.def.Terms[0].Field }
func (s *Scores) desc() bool          { return s.def.Terms[0].Desc }

// unsetScore is the score of a row without one, which is last.
func (s *Scores) unsetScore() float64 {
	if s.desc() {
		return math.Inf(-1)
	}
	return math.Inf(1)
}

func (s *Scores) score(r table.Row) number.Value {
	word := s.table().Words(r, nil)[s.field()]
	if word == number.Unset {
		return number.FloatValue(s.unsetScore())
	}
	return number.Value{Word: word, Type: s.def.Fields[s.field()].Type}
}

func (s *Scores) entry(r table.Row) zset.Entry {
	return zset.Entry{Member: s.table().Name(r), Score: s.score(r)}
}

// flip turns a range of ascending positions into the board's, or back.
func (s *Scores) flip(from, to int) (int, int) {
	if s.desc() {
		return s.Len() - to, s.Len() - from
	}
	return from, to
}

// Len implements zset.Reader.
func (s *Scores) Len() int { return s.table().Len(table.All) }

// Score implements zset.Reader.
func (s *Scores) Score(member []byte) (number.Value, bool) {
	r, ok := s.table().Find(member)
	if !ok || s.table().Hidden(r) {
		return number.Value{}, false
	}
	return s.score(r), true
}

// Position implements zset.Reader.
func (s *Scores) Position(member []byte) (int, bool) {
	r, ok := s.table().Find(member)
	if !ok {
		return 0, false
	}
	position, ok := s.table().Position(table.All, r)
	position, _ = s.flip(position, position+1)
	return position, ok
}

// Between implements zset.Reader.
func (s *Scores) Between(low, high number.Bound) (from, to int) {
	from = s.below(low, low.Exclusive)
	return from, max(from, s.below(high, !high.Exclusive))
}

// below counts the scores that are less than a bound, or equal to it too.
func (s *Scores) below(bound number.Bound, orEqual bool) int {
	if bound.Float == s.unsetScore() && orEqual != s.desc() {
		// The bound is beyond even the unset scores.
		if s.desc() {
			return 0
		}
		return s.Len()
	}
	most, equal := s.def.Fields[s.field()].Type.Floor(bound)
	if equal && !orEqual {
		most--
	}
	var words [boarddef.MaxFields]int64
	words[s.field()] = most
	switch probe := (table.Probe{Words: words[:], Terms: 1, After: !s.desc()}); {
	case s.desc():
		return s.Len() - s.table().Seek(table.All, probe)
	case most == number.Unset:
		return 0
	default:
		return s.table().Seek(table.All, probe)
	}
}

// Range implements zset.Reader.
func (s *Scores) Range(dst []zset.Entry, from, to int) []zset.Entry {
	var buf [128]table.Row
	start := len(dst)
	for from, to = s.flip(from, to); from < to; from += len(buf) {
		rows := buf[:min(len(buf), to-from)]
		s.table().Fill(table.All, rows, from)
		for _, r := range rows {
			dst = append(dst, s.entry(r))
		}
	}
	if s.desc() {
		slices.Reverse(dst[start:])
	}
	return dst
}

// Scan implements zset.Reader.
func (s *Scores) Scan(dst []zset.Entry, cursor uint64, count int) ([]zset.Entry, uint64) {
	if s.table() == nil {
		return dst, 0
	}
	rows, _ := s.table().Parts()
	next := rows.Scan(cursor, count, func(r table.Row) {
		if !s.table().Hidden(r) {
			dst = append(dst, s.entry(r))
		}
	})
	return dst, next
}

// CheckRemoveRange returns an error if the board does not allow RemoveRange.
func (s *Scores) CheckRemoveRange() error {
	if len(s.series) > 1 {
		return fault.Invalid("removing a range is refused on a board with several kinds of PERIOD, " +
			"where trimming one would destroy the others: use LB.DEL")
	}
	return nil
}

// RemoveRange deletes the rows at ascending positions from up to but excluding to.
func (s *Scores) RemoveRange(from, to int) {
	if from < to && to-from == s.table().Size() {
		s.series[0].members, s.series[0].idle = nil, false // in constant time
		return
	}
	from, to = s.flip(from, to)
	for range to - from {
		s.table().Delete(s.table().At(table.All, from))
		s.series[0].idle = false
	}
}
