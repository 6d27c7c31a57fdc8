package zset

import (
	"bytes"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Save writes the number of members, and then each with its score, in order.
func (s *Set) Save(e *wire.Encoder) {
	n := s.Len()
	e.Len(n)
	var buf [128]Entry
	for from := 0; from < n && e.Err() == nil; from += len(buf) {
		for _, entry := range s.Range(buf[:0], from, min(n, from+len(buf))) {
			e.Float(entry.Score.Float())
			e.Bytes(entry.Member)
		}
	}
}

// Load reads what Save wrote.
func Load(d *wire.Decoder) *Set {
	s, n := New(), d.Len()
	if n > packedMembers {
		s.large = loadIndexed(d, n)
		return s
	}
	for range n {
		if score := d.Float(); !math.IsNaN(score) {
			s.Put(d.Bytes(), score)
		}
	}
	if s.Len() != n || n == 0 {
		d.Fail("a sorted set is empty, or has a member twice or with no score")
	}
	return s
}

func loadIndexed(d *wire.Decoder, n int) *indexed {
	x := newIndexed()
	rows, list := x.rows.Load(), x.list.Load()
	last := math.Inf(-1)
	for ; n > 0 && d.Err() == nil; n-- {
		score, member := d.Float(), d.Bytes()
		id := rows.Append(member)
		if ordered := score > last || score == last && (id == 0 || bytes.Compare(x.rows.Name(id-1), member) < 0); !ordered {
			d.Fail("a sorted set is out of order")
		}
		x.rows.EditWords(id)[0] = number.FloatValue(score).Word
		x.Placed(id, list.Append(keyOf(score), id, false))
		last = score
	}
	list.Finish()
	if !rows.Finish() {
		d.Fail("a sorted set has a member twice")
	}
	return x
}
