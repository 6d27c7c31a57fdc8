package zset

import (
	"math"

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
		return loadLarge(d, n)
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

func loadLarge(d *wire.Decoder, n int) *Set {
	b := newBuilder()
	for ; n > 0 && d.Err() == nil; n-- {
		score := d.Float()
		id := b.append(d.Bytes(), score)
		if math.IsNaN(score) || id > 0 && !b.set.Before(id-1, id) {
			d.Fail("a sorted set is out of order")
		}
	}
	if d.Err() != nil {
		return New()
	}
	large, distinct := b.finish()
	if !distinct {
		d.Fail("a sorted set has a member twice")
	}
	return &Set{large: large}
}
