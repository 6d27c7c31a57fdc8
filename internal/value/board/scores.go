package board

import (
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// Scores is a board seen as a sorted set, whose score is the first term: a
// zset.Reader, with the writes that make sense on a board.
type Scores Board

var errNoScore = fault.New(fault.ErrWrongType,
	"sorted-set commands and ADOPT need a board whose first term is a plain field, not a ratio")

// Scores returns b as a sorted set, for writing.
func (b *Board) Scores() (*Scores, error) {
	if b.schema.def.Terms[0].Divisor >= 0 {
		return nil, errNoScore
	}
	return (*Scores)(b), nil
}

// ScoresToRead returns b as a sorted set, for reading.
func (b *Board) ScoresToRead() (*Scores, error) {
	if (*Scores)(b).def().Terms[0].Divisor >= 0 {
		return nil, errNoScore
	}
	return (*Scores)(b), nil
}

// def returns the definition of the period that s reads. After CLOSES that may be its own.
func (s *Scores) def() *boarddef.Definition {
	if s.phase != over {
		return s.schema.def
	}
	return (*Board)(s).rowsOf(periodRef{0, s.series[0].open}).schema.def
}

// ScoreIsDuration reports whether the first term's field is a DURATION.
func (b *Board) ScoreIsDuration() bool {
	return b.schema.def.Fields[b.schema.def.Terms[0].Field].Duration
}

func (s *Scores) rows() *table.Rows  { return s.series[0].rows.members }
func (s *Scores) table() table.Table { return (*Board)(s).memberTable(&s.series[0].rows) }
func (s *Scores) field() int         { return s.def().Terms[0].Field }
func (s *Scores) desc() bool         { return s.def().Terms[0].Desc }

// unsetScore is the score of a row without one, which is last.
func (s *Scores) unsetScore() float64 {
	if s.desc() {
		return math.Inf(-1)
	}
	return math.Inf(1)
}

func (s *Scores) score(r table.Row) number.Value { return s.scoreOf(s.rows().Word(r, s.field())) }

func (s *Scores) scoreOf(word int64) number.Value {
	if word == number.Unset {
		return number.FloatValue(s.unsetScore())
	}
	return number.Value{Word: word, Type: s.def().Fields[s.field()].Type}
}

func (s *Scores) appendEntry(dst []zset.Entry, t *table.Table, r table.Row) []zset.Entry {
	dst = slices.Grow(dst, 1)[:len(dst)+1] // An old Entry may have a buffer to use again.
	e := &dst[len(dst)-1]
	e.SetMember(t.Names(), r)
	e.Score = s.score(r)
	return dst
}

// flip turns a range of ascending positions into the board's, or back.
func (s *Scores) flip(from, to int) (int, int) {
	if s.desc() {
		return s.Len() - to, s.Len() - from
	}
	return from, to
}

// Len implements zset.Reader.
func (s *Scores) Len() int { return s.rows().Len(table.All) }

// Stamp is zset.Set.Stamp. Only the end with the best rows has one.
func (s *Scores) Stamp(end skiplist.End) (stamp skiplist.Stamp, ok bool) {
	if (end == skiplist.Tail) != s.desc() {
		return stamp, false
	}
	return s.rows().Stamp()
}

// Score implements zset.Reader.
func (s *Scores) Score(member []byte) (number.Value, bool) {
	t := s.table()
	r, ok := t.Lookup(member)
	if !ok || !t.Ranked(r) {
		return number.Value{}, false
	}
	return s.score(r), true
}

// Position implements zset.Reader.
func (s *Scores) Position(member []byte) (int, bool) {
	t := s.table()
	r, ok := t.Lookup(member)
	if !ok {
		return 0, false
	}
	position, ok := t.Position(table.All, r)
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
	most, equal := s.def().Fields[s.field()].Type.Floor(bound)
	if equal && !orEqual {
		most--
	}
	var words table.Words
	t := s.table()
	words[s.field()] = most
	switch probe := (table.Probe{Words: words[:], Terms: 1, After: !s.desc()}); {
	case s.desc():
		return s.Len() - t.Seek(table.All, probe)
	case most == number.Unset:
		return 0
	default:
		return t.Seek(table.All, probe)
	}
}

// Range implements zset.Reader.
func (s *Scores) Range(dst []zset.Entry, from, to int) []zset.Entry {
	var buf [128]table.Row
	t, start := s.table(), len(dst)
	for from, to = s.flip(from, to); from < to; from += len(buf) {
		rows := buf[:min(len(buf), to-from)]
		t.Fill(table.All, rows, from)
		t.TouchRows(rows)
		for _, r := range rows {
			dst = s.appendEntry(dst, &t, r)
		}
	}
	if s.desc() {
		slices.Reverse(dst[start:])
	}
	return dst
}

// Scan implements zset.Reader.
func (s *Scores) Scan(dst []zset.Entry, cursor uint64, count int) ([]zset.Entry, uint64) {
	if s.schema.def.ZSet && s.Len() <= zset.ScannedWhole {
		return s.Range(dst, 0, s.Len()), 0
	}
	t := s.table()
	next := t.Scan(cursor, count, func(r table.Row) {
		if t.Ranked(r) {
			dst = s.appendEntry(dst, &t, r)
		}
	})
	return dst, next
}

// Memory implements zset.Reader.
func (s *Scores) Memory() int { return s.rows().Memory() + s.members.Memory() }

// CheckRemoveRange returns an error if the board does not allow RemoveRange.
func (s *Scores) CheckRemoveRange() error {
	if len(s.series) > 1 {
		return fault.Invalid("removing a range and popping are refused on a board with several kinds of PERIOD, " +
			"where trimming one would destroy the others: use LB.DEL")
	}
	_, err := (*Board)(s).ScoresToRead()
	return err
}

// Closed reports whether CLOSES has come, so that no row can be removed.
func (s *Scores) Closed() bool { return s.phase == over }

// RemoveRange deletes the rows at ascending positions from up to but excluding to.
func (s *Scores) RemoveRange(from, to int) {
	if from >= to {
		return
	}
	b, rows := (*Board)(s), &s.series[0].rows
	rows.idle = false
	if to-from == rows.members.Size() {
		b.dropRows(rows.members, nil)
		rows.members = nil
		b.sweepAfter(1)
		return
	}
	t := b.editMembers(rows)
	from, to = s.flip(from, to)
	for range to - from {
		t.Delete(t.At(table.All, from))
	}
	b.sweepAfter(to - from)
}
