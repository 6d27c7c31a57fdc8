package engine

import (
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A SortedSet is a handle on a Redis sorted set: members ordered by a score,
// lowest first, and then by their bytes. Positions count from 0. The first
// write creates the set, and it ends with its last member; until then it reads
// as empty. If the key holds a board, the handle acts on that, as Redis's
// commands do. Under a [Template], the first write creates a board.
type SortedSet struct {
	handle
	reverse bool
}

// An Entry is a member of a [SortedSet] and its score.
type Entry struct {
	Member string
	Score  float64
}

// SortedSet returns a handle on the sorted set under a key.
func (db *DB) SortedSet(key string) SortedSet {
	return SortedSet{handle: handle{db: db, key: borrow(key)}}
}

// Reverse returns a handle on the same set in the opposite order, which for a
// new handle is highest first, as ZREVRANGE and ZREVRANK have it.
func (s SortedSet) Reverse() SortedSet {
	s.reverse = !s.reverse
	return s
}

// Add gives members their scores, and returns how many of them are new.
func (s SortedSet) Add(entries ...Entry) (int, error) {
	o := op.ZAdd{Key: s.key, Pairs: make([]zset.Pair, len(entries))}
	for i, e := range entries {
		o.Pairs[i] = zset.Pair{Member: borrow(e.Member), Score: e.Score}
	}
	err := s.write(&o)
	return o.Result.New, err
}

// Increment adds to a member's score, which is 0 if it is new, and returns the sum.
func (s SortedSet) Increment(member string, by float64) (float64, error) {
	o := op.ZAdd{Key: s.key, Pairs: []zset.Pair{{Member: borrow(member), Score: by}}, Flags: zset.Increment}
	if err := s.write(&o); err != nil {
		return 0, err
	}
	return o.Result.Score.Float(), nil
}

// Delete deletes members, and returns how many of them were there.
func (s SortedSet) Delete(members ...string) (int, error) {
	o := op.ZRem{Key: s.key, Members: borrowAll(members)}
	err := s.write(&o)
	return o.Removed, err
}

// DeleteRange deletes what [SortedSet.Range] would return, and says how many
// members that was.
func (s SortedSet) DeleteRange(offset, count int) (int, error) {
	q, err := s.query(zset.Query{Stop: -1}, offset, count)
	if err != nil {
		return 0, err
	}
	o := op.ZRemRange{Key: s.key, Query: q}
	err = s.write(&o)
	return o.Removed, err
}

// Count returns the number of members.
func (s SortedSet) Count() (n int, err error) {
	err = s.readSorted(func(set zset.Reader) error {
		n = set.Len()
		return nil
	})
	return n, err
}

// Score returns a member's score, if it has one.
func (s SortedSet) Score(member string) (score float64, found bool, err error) {
	err = s.readSorted(func(set zset.Reader) error {
		var v number.Value
		v, found = set.Score(borrow(member))
		if found {
			score = v.Float()
		}
		return nil
	})
	return score, found, err
}

// Position returns how many members precede the given one, if it is there.
func (s SortedSet) Position(member string) (position int, found bool, err error) {
	err = s.readSorted(func(set zset.Reader) error {
		position, found = set.Position(borrow(member))
		if found && s.reverse {
			position = set.Len() - 1 - position
		}
		return nil
	})
	return position, found, err
}

// Range returns up to count entries, or [AllRows], after skipping offset.
func (s SortedSet) Range(offset, count int) ([]Entry, error) {
	return s.entries(zset.Query{Stop: -1}, offset, count)
}

// RangeByScore is [SortedSet.Range] among the scores from low to high, both
// included. Either may be infinite.
func (s SortedSet) RangeByScore(low, high float64, offset, count int) ([]Entry, error) {
	if math.IsNaN(low) || math.IsNaN(high) {
		return nil, fault.Invalid("the bound of a range of scores is NaN")
	}
	q := zset.Query{By: zset.ByScore, Low: number.Bound{Float: low}, High: number.Bound{Float: high}}
	return s.entries(q, offset, count)
}

func (s SortedSet) query(q zset.Query, offset, count int) (zset.Query, error) {
	q.Reverse, q.Limited, q.Offset, q.Count = s.reverse, true, int64(offset), int64(count)
	if err := checkOffset(offset); err != nil {
		return q, err
	}
	return q, board.CheckCount(count)
}

func (s SortedSet) entries(q zset.Query, offset, count int) (entries []Entry, err error) {
	q, err = s.query(q, offset, count)
	if err != nil {
		return nil, err
	}
	collect := func(set zset.Reader) error {
		from, to := q.Positions(set)
		entries = make([]Entry, 0, to-from)
		for e := range zset.Entries(set, from, to) {
			entries = append(entries, Entry{string(e.Member), e.Score.Float()})
		}
		return nil
	}
	if isLong(count) {
		err = s.readFrozenSorted(collect)
	} else {
		err = s.readSorted(collect)
	}
	if s.reverse {
		slices.Reverse(entries)
	}
	return entries, err
}
