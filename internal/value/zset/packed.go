package zset

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A packed set is its entries in order: a byte each for the sizes of the member
// and the score, the member, and the score's bits without its last zero bytes,
// which a whole number has many of. It is searched from the start.
type packed struct {
	data []byte
	n    int
}

const (
	packedMembers = 128 // as in Redis, so that a top 100 stays small
	entryHead     = 2
)

// A cursor is an entry of a packed set, or its end.
type cursor struct {
	Entry
	position    int
	offset, end int
}

func (p *packed) holds(member []byte) bool {
	return p.n < packedMembers && len(member) <= math.MaxUint8
}

func (p *packed) decode(position, offset int) cursor {
	c := cursor{position: position, offset: offset}
	if data := p.data[offset:]; len(data) > 0 {
		var bits uint64
		for i, b := range data[entryHead+int(data[0]):][:data[1]] {
			bits |= uint64(b) << (56 - 8*i)
		}
		c.Entry = Entry{slices.Clip(data[entryHead:][:data[0]]), number.FloatValue(math.Float64frombits(bits))}
		c.end = offset + entryHead + int(data[0]) + int(data[1])
	}
	return c
}

func (p *packed) first() cursor { return p.decode(0, 0) }

func (p *packed) next(c cursor) cursor { return p.decode(c.position+1, c.end) }

func (p *packed) at(position int) cursor {
	c := p.first()
	for c.position < position {
		c = p.next(c)
	}
	return c
}

func (p *packed) find(member []byte) (cursor, bool) {
	for position, offset := 0, 0; position < p.n; position++ {
		end := offset + entryHead + int(p.data[offset])
		if bytes.Equal(p.data[offset+entryHead:end], member) {
			return p.decode(position, offset), true
		}
		offset = end + int(p.data[offset+1])
	}
	return cursor{}, false
}

func (p *packed) seek(score float64, before func(member []byte) bool) cursor {
	c := p.first()
	for ; c.position < p.n; c = p.next(c) {
		if f := c.Score.Float(); f > score || f == score && !before(c.Member) {
			break
		}
	}
	return c
}

func (p *packed) insert(member []byte, score float64) {
	at := p.seek(score, func(other []byte) bool { return bytes.Compare(other, member) < 0 }).offset
	var buf [8]byte
	bits := bytes.TrimRight(binary.BigEndian.AppendUint64(buf[:0], math.Float64bits(score)), "\x00")
	size, end := entryHead+len(member)+len(bits), len(p.data)
	if end+size > cap(p.data) {
		// Grow to the next size class only: doubling would waste a third.
		p.data = append(slices.Grow([]byte(nil), end+size), p.data...)
	}
	p.data = p.data[:end+size]
	copy(p.data[at+size:], p.data[at:end])
	p.data[at], p.data[at+1] = byte(len(member)), byte(len(bits))
	copy(p.data[at+entryHead:], member)
	copy(p.data[at+entryHead+len(member):], bits)
	p.n++
}

func (p *packed) cut(from, to cursor) {
	p.data = append(p.data[:from.offset], p.data[to.offset:]...)
	p.n -= to.position - from.position
}
