package zset

import (
	"bytes"
	"iter"
	"sort"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// By says in what terms a Query gives its range.
type By uint8

// The kinds of range.
const (
	ByRank By = iota
	ByScore
	ByLex
)

// A LexBound is one end of a range of members.
type LexBound struct {
	Member    []byte
	Exclusive bool
	// Infinite is -1 for below every member, +1 for above, and 0 otherwise.
	Infinite int
}

// A Query selects a run of entries, as ZRANGE does.
type Query struct {
	By By
	// Reverse makes ranks, Offset and Count start from the highest entry.
	Reverse bool

	Start, Stop     int64 // ByRank: inclusive, and from the end if negative
	Low, High       number.Bound
	LowLex, HighLex LexBound

	// If Limited, Offset entries are skipped and at most Count are taken. A
	// negative Offset skips all, and a negative Count takes all.
	Limited       bool
	Offset, Count int64
}

// Positions returns the positions that q selects in r, from up to but
// excluding to, in O(log n) whatever the Offset.
func (q *Query) Positions(r Reader) (from, to int) {
	switch q.By {
	case ByRank:
		from, to = q.ranks(int64(r.Len()))
	case ByScore:
		from, to = r.Between(q.Low, q.High)
	case ByLex:
		from = q.LowLex.position(r, q.LowLex.Exclusive)
		to = max(from, q.HighLex.position(r, !q.HighLex.Exclusive))
	}
	if q.Limited {
		from, to = q.limit(from, to)
	}
	return from, to
}

func (q *Query) ranks(n int64) (from, to int) {
	start, stop := q.Start, q.Stop
	if start < 0 {
		start = max(start+n, 0)
	}
	if stop < 0 {
		stop += n
	}
	if stop = min(stop, n-1); start > stop {
		return 0, 0
	}
	if q.Reverse {
		start, stop = n-1-stop, n-1-start
	}
	return int(start), int(stop + 1)
}

func (q *Query) limit(from, to int) (int, int) {
	left := int64(to-from) - q.Offset
	if q.Offset < 0 || left <= 0 {
		return 0, 0
	}
	if q.Count >= 0 {
		left = min(left, q.Count)
	}
	if q.Reverse {
		to -= int(q.Offset)
		return to - int(left), to
	}
	from += int(q.Offset)
	return from, from + int(left)
}

func (b LexBound) position(r Reader, afterEqual bool) int {
	switch {
	case b.Infinite < 0:
		return 0
	case b.Infinite > 0:
		return r.Len()
	}
	return Below(r, b.Member, afterEqual)
}

// Below returns how many members are less than member, or equal to it too if
// orEqual. As in Redis, that has a meaning only if members rise with their positions.
func Below(r Reader, member []byte, orEqual bool) int {
	var buf [1]Entry
	return sort.Search(r.Len(), func(i int) bool {
		order := bytes.Compare(r.Range(buf[:0], i, i+1)[0].Member, member)
		return order > 0 || order == 0 && !orEqual
	})
}

// Code encodes or decodes q.
func (q *Query) Code(c *wire.Codec) {
	wire.Enum(c, &q.By, ByLex)
	c.Bool(&q.Reverse)
	switch q.By {
	case ByRank:
		wire.Int(c, &q.Start)
		wire.Int(c, &q.Stop)
	case ByScore:
		for _, b := range [...]*number.Bound{&q.Low, &q.High} {
			c.Float(&b.Float)
			c.Bytes(&b.Text)
			c.Bool(&b.Exclusive)
		}
	case ByLex:
		for _, b := range [...]*LexBound{&q.LowLex, &q.HighLex} {
			c.Bytes(&b.Member)
			c.Bool(&b.Exclusive)
			wire.Int(c, &b.Infinite)
		}
	}
	c.Bool(&q.Limited)
	if q.Limited {
		wire.Int(c, &q.Offset)
		wire.Int(c, &q.Count)
	}
}

// Entries yields the entries of r at positions from up to but excluding to. It
// fetches a few at a time, so a long range needs no list of its own. A Member
// is valid only until the next is yielded.
func Entries(r Reader, from, to int) iter.Seq[Entry] {
	const step = 256
	return func(yield func(Entry) bool) {
		var entries []Entry
		for at := from; at < to; at += step {
			entries = r.Range(entries[:0], at, min(to, at+step))
			for _, entry := range entries {
				if !yield(entry) {
					return
				}
			}
		}
	}
}
