// Package zset is Redis's sorted set: members ordered by a float and then by
// their bytes. A small set is one packed slice. A larger one is a dict and the
// same index that boards use.
package zset

import (
	"bytes"
	"sort"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// An Entry is a member and its score. Member is valid until the next change.
type Entry struct {
	Member []byte
	Score  number.Value
}

// A Reader is what sorted-set commands read: a Set, or a board seen as one.
// Positions count from 0, in ascending order of score.
type Reader interface {
	Len() int
	Score(member []byte) (number.Value, bool)
	Position(member []byte) (int, bool)
	// Between returns the positions, from up to but excluding to, of the
	// scores within two bounds. from is never above to.
	Between(low, high number.Bound) (from, to int)
	// Range appends the entries at those positions, in ascending order.
	Range(dst []Entry, from, to int) []Entry
	// Scan appends about count entries of a scan that starts and ends with
	// cursor 0, and meets each member that is there throughout.
	Scan(dst []Entry, cursor uint64, count int) (entries []Entry, next uint64)
}

// A Set is a sorted set. Its Reader methods take a nil Set as empty.
type Set struct {
	small packed
	large *indexed // nil until the set outgrows small
}

// New returns an empty Set.
func New() *Set { return new(Set) }

// Type returns what TYPE calls a Set.
func (*Set) Type() string { return "zset" }

// keyOf maps scores to integers of the same order, with one for both zeros.
func keyOf(score float64) uint64 { return uint64(number.FloatValue(score+0).Word) + 1<<63 }

// Len returns the number of members.
func (s *Set) Len() int {
	switch {
	case s == nil:
		return 0
	case s.large != nil:
		return s.large.rows.Len()
	}
	return s.small.n
}

// Score returns a member's score.
func (s *Set) Score(member []byte) (number.Value, bool) {
	switch {
	case s == nil:
		return number.Value{}, false
	case s.large != nil:
		id, ok := s.large.rows.Find(member)
		if !ok {
			return number.Value{}, false
		}
		return s.large.score(id), true
	}
	at, ok := s.small.find(member)
	return at.Score, ok
}

// Position returns how many members precede the given one.
func (s *Set) Position(member []byte) (int, bool) {
	switch {
	case s == nil:
		return 0, false
	case s.large != nil:
		id, ok := s.large.rows.Find(member)
		if !ok {
			return 0, false
		}
		return s.large.list.Position(s.large.place(id)), true
	}
	at, ok := s.small.find(member)
	return at.position, ok
}

// seek counts the members with a lower score, or that score and before true.
func (s *Set) seek(score float64, before func(member []byte) bool) int {
	if s.large == nil {
		return s.small.seek(score, before).position
	}
	return s.large.list.Seek(keyOf(score), func(id uint32) bool { return before(s.large.rows.Name(id)) })
}

// Between implements Reader.
func (s *Set) Between(low, high number.Bound) (from, to int) {
	if s == nil {
		return 0, 0
	}
	from = s.seek(low.Float, func([]byte) bool { return low.Exclusive })
	return from, max(from, s.seek(high.Float, func([]byte) bool { return !high.Exclusive }))
}

// Below returns how many members are less than member, or equal to it too if
// orEqual. As in Redis, that has a meaning only if all scores are the same.
func (s *Set) Below(member []byte, orEqual bool) int {
	var buf [1]Entry
	return sort.Search(s.Len(), func(i int) bool {
		order := bytes.Compare(s.Range(buf[:0], i, i+1)[0].Member, member)
		return order > 0 || order == 0 && !orEqual
	})
}

// Range implements Reader.
func (s *Set) Range(dst []Entry, from, to int) []Entry {
	switch {
	case from >= to:
		return dst
	case s.large != nil:
		return s.large.appendRange(dst, from, to)
	}
	for at := s.small.first(); at.position < to; at = s.small.next(at) {
		if at.position >= from {
			dst = append(dst, at.Entry)
		}
	}
	return dst
}

// Scan implements Reader. A small set comes whole, as in Redis.
func (s *Set) Scan(dst []Entry, cursor uint64, count int) ([]Entry, uint64) {
	if s == nil || s.large == nil {
		return s.Range(dst, 0, s.Len()), 0
	}
	next := s.large.rows.Scan(cursor, count, func(id dict.ID) { dst = append(dst, s.large.entry(id)) })
	return dst, next
}

// Put gives a member a score, which is not NaN. A score equal to the present
// one changes nothing, and −0 is stored as 0, as in Redis's small sets.
func (s *Set) Put(member []byte, score float64) (added, changed bool) {
	score += 0
	if s.large == nil {
		at, found := s.small.find(member)
		switch {
		case found && at.Score.Float() == score:
			return false, false
		case found:
			s.small.cut(at, s.small.next(at))
		}
		if s.small.holds(member) {
			s.small.insert(member, score)
			return !found, true
		}
		s.grow()
	}
	return s.large.put(member, score)
}

func (s *Set) grow() {
	s.large = newIndexed()
	for at := s.small.first(); at.position < s.small.n; at = s.small.next(at) {
		s.large.put(at.Member, at.Score.Float())
	}
	s.small = packed{}
}

// Remove removes a member, and reports whether it was there.
func (s *Set) Remove(member []byte) bool {
	if s.large != nil {
		id, ok := s.large.rows.Find(member)
		if ok {
			s.large.remove(id)
		}
		return ok
	}
	at, ok := s.small.find(member)
	if ok {
		s.small.cut(at, s.small.next(at))
	}
	return ok
}

// RemoveRange removes the members at positions from up to but excluding to.
func (s *Set) RemoveRange(from, to int) {
	if s.large == nil {
		s.small.cut(s.small.at(from), s.small.at(to))
		return
	}
	for range to - from {
		s.large.remove(s.large.list.At(from))
	}
}

// Parts returns the rows and the index of a large Set, or nil, for prefetching.
func (s *Set) Parts() (*dict.Dict, *skiplist.List) {
	if s.large == nil {
		return nil, nil
	}
	return &s.large.rows, &s.large.list
}

// Epochs returns the epochs of the Set's pages, or nil if it has none.
func (s *Set) Epochs() *paged.Epochs {
	if s.large == nil {
		return nil
	}
	return s.large.epochs
}

// Clone returns a Set with the same members that shares no page with s.
func (s *Set) Clone() *Set {
	if s.large == nil {
		return s.Fork()
	}
	epochs := new(paged.Epochs)
	return &Set{large: &indexed{s.large.rows.Clone(epochs), s.large.list.Clone(epochs), epochs}}
}

// Fork returns a Set that shares its pages with s. One of the two must be frozen.
func (s *Set) Fork() *Set {
	fork := *s
	fork.small.data = bytes.Clone(s.small.data)
	if s.large != nil {
		large := *s.large
		fork.large = &large
	}
	return &fork
}

// Memory returns the bytes that the Set takes.
func (s *Set) Memory() int {
	n := int(unsafe.Sizeof(*s)) + cap(s.small.data)
	if s.large != nil {
		n += int(unsafe.Sizeof(*s.large)) + s.large.rows.Memory() + s.large.list.Memory()
	}
	return n
}
