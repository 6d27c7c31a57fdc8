package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

var errNoLex = fault.New(fault.ErrWrongType, "a range of names needs a board with a single term, TIES MEMBER and no CARRY")

// Lexical returns the scores in Redis's own order, by score and then by member, which
// ranges of names need.
func (s *Scores) Lexical() (zset.Editor, error) {
	switch d := s.def(); {
	case len(d.Terms) > 1 || d.Ties != table.TiesMember || d.Carry > 0:
		return nil, errNoLex
	case s.desc():
		return lexical{s, s}, nil
	}
	return s, nil
}

// lexical is the Scores of a DESC board in Redis's order. In ascending positions such a
// board has its tied members from last to first, so lexical mirrors each run of ties.
type lexical struct {
	zset.Reader // the Scores, without its stamps
	scores      *Scores
}

// ties returns the positions of all the rows that have the same score as the one at a position.
func (l lexical) ties(position int) (from, to int) {
	var room table.Words
	t := l.scores.table()
	position, _ = l.scores.flip(position, position+1)
	words := t.Words(t.At(table.All, position), &room)
	return l.scores.flip(t.Seek(table.All, table.Probe{Words: words, Terms: 1}), t.Seek(table.All, table.Probe{Words: words, Terms: 1, After: true}))
}

// mirror turns a position of the Scores into one of l, or back.
func (l lexical) mirror(position int) int {
	from, to := l.ties(position)
	return from + to - 1 - position
}

// Position implements zset.Reader.
func (l lexical) Position(member []byte) (int, bool) {
	position, ok := l.scores.Position(member)
	if !ok {
		return 0, false
	}
	return l.mirror(position), true
}

// Range implements zset.Reader.
func (l lexical) Range(dst []zset.Entry, from, to int) []zset.Entry {
	for from < to {
		first, end := l.ties(from)
		start, stop := len(dst), min(to, end)
		dst = l.scores.Range(dst, first+end-stop, first+end-from)
		slices.Reverse(dst[start:])
		from = stop
	}
	return dst
}

// RemoveRange implements zset.Editor.
func (l lexical) RemoveRange(from, to int) {
	for from < to {
		first, end := l.ties(from)
		stop := min(to, end)
		l.scores.RemoveRange(first+end-stop, first+end-from)
		to -= stop - from
	}
}
