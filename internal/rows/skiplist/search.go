package skiplist

import (
	"bytes"
	"math/bits"
)

// less is 1 if a < b and otherwise 0. The searches use it in place of a
// branch, which on random keys would be mispredicted at every other step.
func less(a, b uint64) uint {
	_, borrow := bits.Sub64(a, b, 0)
	return uint(borrow)
}

// below returns the last link whose key is less than key, or else the first.
func (b *block) below(key uint64) uint {
	i := b.quarter(key, 0, 16)
	i = b.quarter(key, i, 4)
	return b.quarter(key, i, 1)
}

// quarter narrows the search of below from four runs of links, which start at
// link i, to one. Its three loads overlap, where those of a binary search would
// wait for each other.
func (b *block) quarter(key uint64, i, run uint) uint {
	return i + run*(less(b.keys[(i+run)%blockSize], key)+less(b.keys[(i+2*run)%blockSize], key)+less(b.keys[(i+3*run)%blockSize], key))
}

// A target is the point that a search looks for: behind the entries with lesser
// keys, and behind those with an equal key for whose rows before is true.
type target struct {
	key    uint64
	before func(Row) bool
}

// countBefore returns how many of up to 63 rows, which are in order, precede t.
// Each row that it asks about may miss the cache, so it has the owner prefetch
// for three steps at a time, unless o is nil.
func (t *target) countBefore(o Owner, rows []Row) (n uint) {
	size := uint(len(rows))
	for _, stride := range [...]uint{8, 1} {
		if o != nil && n+2*stride <= size {
			var candidates Candidates
			for i := range candidates {
				candidates[i] = rows[min(n+uint(i+1)*stride, size)-1]
			}
			o.Touch(candidates)
		}
		for step := 4 * stride; step >= stride; step /= 2 {
			if n+step <= size && t.before(rows[n+step-1]) {
				n += step
			}
		}
	}
	return n
}

// search returns the link to follow toward t.
func (b *block) search(o Owner, t *target) uint {
	i := b.below(t.key)
	end := i + 1
	for end < uint(b.n) && b.keys[end] == t.key {
		end++
	}
	if end == i+1 {
		return i
	}
	return i + t.countBefore(o, b.rows[i+1:end])
}

// searchKeys returns how many of a leaf's keys are less than key.
func searchKeys(h *leafHead, keys *leafKeys, key uint64) uint {
	i, n := uint(0), uint(h.n)
	if n == 0 {
		return 0
	}
	for size := n; size > 1; size -= size / 2 {
		i += size / 2 & -less(keys[h.order[i+size/2-1]], key)
	}
	return i + less(keys[h.order[i]], key)
}

// searchLeaf returns how many entries of a leaf precede t. keys may be nil.
func (l *List) searchLeaf(o Owner, leaf uint32, h *leafHead, keys *leafKeys, t *target) uint {
	from, to := uint(0), uint(h.n)
	if keys != nil {
		from = searchKeys(h, keys, t.key)
		to = from
		for to < uint(h.n) && keys[h.order[to]] == t.key {
			to++
		}
	}
	if from == to {
		return from
	}
	var tied [leafSize]Row
	rows := l.rows.At(leaf)
	for i, slot := range h.order[from:to] {
		tied[i] = rows.at(slot)
	}
	return from + t.countBefore(o, tied[:to-from])
}

func (l *List) descend(o Owner, t *target) (leaf uint32) {
	id := l.root
	for range l.height {
		b := l.blocks.At(id)
		id = b.child[b.search(o, t)%blockSize]
	}
	return id
}

// Seek returns how many entries have a key less than key, or an equal key and
// a row for which before is true. Those rows must precede the others. After
// DropKeys, before must give the answer for a row of any key.
func (l *List) Seek(key uint64, before func(Row) bool) int {
	if l.n == 0 {
		return 0
	}
	t := target{key: key, before: before}
	leaf := l.descend(nil, &t)
	h := l.heads.At(leaf)
	return l.rowsAhead(h.up()) + int(l.searchLeaf(nil, leaf, h, l.leafKeys(leaf), &t))
}

func (h *leafHead) indexOf(slot uint8) int { return bytes.IndexByte(h.order[:], slot) }

// Position returns how many entries precede the one at p.
func (l *List) Position(p Place) int {
	h := l.heads.At(p.leaf())
	return l.rowsAhead(h.up()) + h.indexOf(p.slot())
}

// rowsAhead returns the number of rows in the leaves before the given one.
func (l *List) rowsAhead(up uplink) int {
	var n uint32
	for up.block != none {
		b := l.blocks.At(up.block)
		n += b.counts.before(up.index)
		up = b.up
	}
	return int(n)
}
