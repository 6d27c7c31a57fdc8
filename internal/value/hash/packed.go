package hash

import (
	"bytes"
	"math"
	"slices"
)

// A packed table is its entries one after another, each a byte for the length
// of the name, one for that of the value, and then the two.
type packed struct {
	data []byte
	n    int
}

const (
	packedEntries = 128
	entryHead     = 2
)

// decode returns the entry at an offset, and the offset of the next.
func (p *packed) decode(offset int) (entry Entry, next int) {
	name := offset + entryHead
	value := name + int(p.data[offset])
	next = value + int(p.data[offset+1])
	return Entry{p.data[name:value:value], p.data[value:next:next]}, next
}

// find returns the offset of a name's entry, or else of the end.
func (p *packed) find(name []byte) (offset int, ok bool) {
	for offset < len(p.data) {
		entry, next := p.decode(offset)
		if bytes.Equal(entry.Name, name) {
			return offset, true
		}
		offset = next
	}
	return offset, false
}

// put changes nothing if the entry does not fit the packed form.
func (p *packed) put(name, value []byte) (added, fits bool) {
	from, found := p.find(name)
	if max(len(name), len(value)) > math.MaxUint8 || !found && p.n == packedEntries {
		return false, false
	}
	to := from
	if found {
		_, to = p.decode(from)
	} else {
		p.n++
	}
	entry := p.resize(from, to, entryHead+len(name)+len(value))
	entry[0], entry[1] = byte(len(name)), byte(len(value))
	copy(entry[entryHead:], name)
	copy(entry[entryHead+len(name):], value)
	return !found, true
}

func (p *packed) remove(name []byte) bool {
	from, found := p.find(name)
	if found {
		_, to := p.decode(from)
		p.resize(from, to, 0)
		p.n--
	}
	return found
}

// resize makes data[from:to] size bytes long, and returns those bytes.
func (p *packed) resize(from, to, size int) []byte {
	old := p.data
	length := len(old) + size - (to - from)
	if length > cap(old) {
		// Grow to the next size class only: doubling would waste a third.
		p.data = append(slices.Grow([]byte(nil), length), old[:from]...)
	}
	p.data = p.data[:length]
	copy(p.data[from+size:], old[to:])
	return p.data[from : from+size]
}
