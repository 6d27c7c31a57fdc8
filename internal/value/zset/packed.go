package zset

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// A packed set is a byte for the number of its entries, and then the entries in
// order. An entry is a byte each for the sizes of the member and the score, the
// member, and the low bytes of the score's word. It is searched from the start.
// An empty one may be nil.
type packed []byte

const (
	packedMembers = 128 // as in Redis, so that a top 100 stays small
	firstEntry    = 1
	entryHead     = 2
)

// A cursor is an entry of a packed set, or its end.
type cursor struct {
	member      []byte
	score       float64
	position    int
	offset, end int
}

func (p packed) len() int {
	if len(p) == 0 {
		return 0
	}
	return int(p[0])
}

func (p packed) holds(member []byte) bool {
	return p.len() < packedMembers && len(member) <= math.MaxUint8
}

func (p packed) decode(position, offset int) cursor {
	c := cursor{position: position, offset: offset}
	if offset < len(p) {
		score := offset + entryHead + int(p[offset])
		c.member, c.end = p[offset+entryHead:score:score], score+int(p[offset+1])
		word := int64(int8(p[c.end-1]))
		for _, b := range slices.Backward(p[score : c.end-1]) {
			word = word<<8 | int64(b)
		}
		c.score = scoreOf(word)
	}
	return c
}

func (p packed) first() cursor { return p.decode(0, firstEntry) }

func (p packed) next(c cursor) cursor { return p.decode(c.position+1, c.end) }

func (p packed) at(position int) cursor {
	c := p.first()
	for c.position < position {
		c = p.next(c)
	}
	return c
}

func (p packed) find(member []byte) (cursor, bool) {
	for position, offset := 0, firstEntry; offset < len(p); position++ {
		end := offset + entryHead + int(p[offset])
		if bytes.Equal(p[offset+entryHead:end], member) {
			return p.decode(position, offset), true
		}
		offset = end + int(p[offset+1])
	}
	return cursor{}, false
}

func (p packed) seek(score float64, before func(member []byte) bool) cursor {
	c := p.first()
	for c.offset < len(p) && (c.score < score || c.score == score && before(c.member)) {
		c = p.next(c)
	}
	return c
}

func (p packed) insert(member []byte, score float64) packed {
	at := p.seek(score, func(other []byte) bool { return bytes.Compare(other, member) < 0 }).offset
	var buf [8]byte
	word := wordOf(score)
	low := binary.LittleEndian.AppendUint64(buf[:0], uint64(word))[:bits.Len64(uint64(word^word>>63))/8+1]

	size, end := entryHead+len(member)+len(low), max(len(p), firstEntry)
	if end+size > cap(p) {
		// Grow to the next size class only: doubling would waste a third.
		p = append(paged.Make[byte](end + size)[:0], p...)
	}
	p = p[:end+size]
	copy(p[at+size:], p[at:end])
	p[at], p[at+1] = byte(len(member)), byte(len(low))
	copy(p[at+entryHead:], member)
	copy(p[at+entryHead+len(member):], low)
	p[0]++
	return p
}

func (p packed) cut(from, to cursor) packed {
	if from.position == to.position {
		return p
	}
	p[0] -= byte(to.position - from.position)
	return append(p[:from.offset], p[to.offset:]...)
}
