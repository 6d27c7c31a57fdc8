// Package zset is Redis's sorted set: members ordered by a float and then by
// their bytes. A small set is one packed slice. A larger one is a dict and the
// same index that boards use.
package zset

import (
	"bytes"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
)

// An Entry is a member and its score. Member is valid until the set changes, or
// the slice that holds the Entry is filled again.
type Entry struct {
	Member []byte
	Score  number.Value

	buffer *dict.NameBuffer // kept when the Entry is filled again
}

// SetMember makes the name of a row the Entry's Member. It allocates only for
// the first packed name that the Entry gets.
func (e *Entry) SetMember(names *dict.Dict, id dict.ID) {
	if e.buffer == nil && names.HasPacked() {
		e.buffer = new(dict.NameBuffer)
	}
	e.Member = names.Name(id, e.buffer)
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
	// Memory returns about how many bytes the entries take.
	Memory() int
}

// An Editor is a Reader from which entries can be removed.
type Editor interface {
	Reader
	// RemoveRange removes the entries at positions from up to but excluding to.
	RemoveRange(from, to int)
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

// Len returns the number of members.
func (s *Set) Len() int {
	switch {
	case s == nil:
		return 0
	case s.large != nil:
		return s.large.rows.Len()
	}
	return s.small.len()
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
		return number.FloatValue(s.large.score(id)), true
	}
	at, ok := s.small.find(member)
	return number.FloatValue(at.score), ok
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

// seek counts the members with a lower score, and with that score too if orEqual.
func (s *Set) seek(score float64, orEqual bool) int {
	if s.large == nil {
		return s.small.seek(score, func([]byte) bool { return orEqual }).position
	}
	return s.large.seek(score, orEqual)
}

// Between implements Reader.
func (s *Set) Between(low, high number.Bound) (from, to int) {
	if s == nil {
		return 0, 0
	}
	from = s.seek(low.Float, low.Exclusive)
	return from, max(from, s.seek(high.Float, !high.Exclusive))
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
			dst = append(dst, Entry{Member: at.member, Score: number.FloatValue(at.score)})
		}
	}
	return dst
}

// ScannedWhole is the most members that a small set has.
const ScannedWhole = packedMembers

// Scan implements Reader. A small set comes whole, as in Redis.
func (s *Set) Scan(dst []Entry, cursor uint64, count int) ([]Entry, uint64) {
	if s == nil || s.large == nil {
		return s.Range(dst, 0, s.Len()), 0
	}
	next := s.large.rows.Scan(cursor, count, func(id dict.ID) { dst = s.large.appendEntries(dst, id) })
	return dst, next
}

// Put gives a member a score, which is not NaN. A score equal to the present
// one changes nothing, and −0 is stored as 0, as in Redis's small sets.
func (s *Set) Put(member []byte, score float64) (added, changed bool) {
	score += 0
	if s.large == nil {
		at, found := s.small.find(member)
		switch {
		case found && at.score == score:
			return false, false
		case found:
			s.small = s.small.cut(at, s.small.next(at))
		}
		if s.small.holds(member) {
			s.small = s.small.insert(member, score)
			return !found, true
		}
		s.grow()
	}
	return s.large.put(member, score)
}

func (s *Set) grow() {
	b := newBuilder()
	for at := s.small.first(); at.position < s.small.len(); at = s.small.next(at) {
		b.append(at.member, at.score)
	}
	s.large, _ = b.finish() // the members are distinct
	s.small = nil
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
		s.small = s.small.cut(at, s.small.next(at))
	}
	return ok
}

// RemoveRange removes the members at positions from up to but excluding to.
func (s *Set) RemoveRange(from, to int) {
	if s.large == nil {
		s.small = s.small.cut(s.small.at(from), s.small.at(to))
		return
	}
	for range to - from {
		s.large.remove(s.large.list.At(from))
	}
}

// Stamp returns the stamp of the members at one end, where skiplist.Head has the
// lowest scores. A small Set has none.
func (s *Set) Stamp(end skiplist.End) (stamp skiplist.Stamp, ok bool) {
	if s == nil || s.large == nil {
		return stamp, false
	}
	return s.large.list.Stamp(end), true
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
	return &Set{large: s.large.clone()}
}

// Fork returns a Set that shares its pages with s. One of the two must be frozen.
func (s *Set) Fork() *Set {
	fork := *s
	fork.small = bytes.Clone(s.small)
	if s.large != nil {
		large := *s.large
		fork.large = &large
	}
	return &fork
}

// Memory returns the bytes that the Set takes.
func (s *Set) Memory() int {
	if s == nil {
		return 0
	}
	n := int(unsafe.Sizeof(*s)) + cap(s.small)
	if s.large != nil {
		n += int(unsafe.Sizeof(*s.large)) + s.large.rows.Memory() + s.large.list.Memory() + cap(s.large.prefix)
	}
	return n
}
