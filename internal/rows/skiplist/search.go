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
	i := 32 * less(b.keys[32], key)
	i += 16 * less(b.keys[(i+16)%blockSize], key)
	i += 8 * less(b.keys[(i+8)%blockSize], key)
	i += 4 * less(b.keys[(i+4)%blockSize], key)
	i += 2 * less(b.keys[(i+2)%blockSize], key)
	return i + less(b.keys[(i+1)%blockSize], key)
}

// search returns the link to follow toward the first entry that has a greater
// key, or an equal one and a row for which before is false.
func (b *block) search(key uint64, before func(Row) bool) uint {
	i, n := b.below(key), uint(b.n)
	if i+1 == n || b.keys[i+1] != key {
		return i
	}
	for n-i > 1 {
		if mid := (i + n) / 2; b.keys[mid] == key && before(b.rows[mid]) {
			i = mid
		} else {
			n = mid
		}
	}
	return i
}

// searchKeys returns how many of a leaf's keys are less than key.
func searchKeys(h *leafHead, b *leafBody, key uint64) uint {
	i, n := uint(0), uint(h.n)
	if n == 0 {
		return 0
	}
	for size := n; size > 1; size -= size / 2 {
		i += size / 2 & -less(b.keys[h.order[i+size/2-1]], key)
	}
	return i + less(b.keys[h.order[i]], key)
}

// searchLeaf returns the index in h.order of the entry that search leads to.
func searchLeaf(h *leafHead, b *leafBody, key uint64, before func(Row) bool) uint {
	i, n := searchKeys(h, b, key), uint(h.n)
	if i == n || b.keys[h.order[i]] != key {
		return i
	}
	for i < n {
		mid := (i + n) / 2
		if slot := h.order[mid]; b.keys[slot] == key && before(b.rows[slot]&^markBit) {
			i = mid + 1
		} else {
			n = mid
		}
	}
	return i
}

func (l *List) descend(key uint64, before func(Row) bool) (leaf uint32) {
	id := l.root
	for range l.height {
		b := l.blocks.At(id)
		id = b.child[b.search(key, before)%blockSize]
	}
	return id
}

// Seek returns how many entries have a key less than key, or an equal key and
// a row for which before is true. Those rows must precede the others.
func (l *List) Seek(key uint64, before func(Row) bool) int {
	if l.n == 0 {
		return 0
	}
	leaf := l.descend(key, before)
	h := l.heads.At(leaf)
	return l.rowsAhead(h.up()) + int(searchLeaf(h, l.bodies.At(leaf), key, before))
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
		n += sum(b.counts[:up.index])
		up = b.up
	}
	return int(n)
}

func sum(counts []uint32) (n uint32) {
	for ; len(counts) >= 4; counts = counts[4:] {
		n += counts[0] + counts[1] + counts[2] + counts[3]
	}
	for _, c := range counts {
		n += c
	}
	return n
}

// locate returns the leaf that holds a position, and the index in it.
func (l *List) locate(position int) (leaf uint32, index int) {
	id, left := l.root, uint32(position)
	for range l.height {
		b := l.blocks.At(id)
		i := 0
		for ; left >= b.counts[i]; i++ {
			left -= b.counts[i]
		}
		id = b.child[i]
	}
	return id, int(left)
}

// Fill fills dst with the rows from a position on. There must be that many.
func (l *List) Fill(dst []Row, position int) {
	if len(dst) == 0 {
		return
	}
	for leaf, index := l.locate(position); len(dst) > 0; index = 0 {
		h, b := l.heads.At(leaf), l.bodies.At(leaf)
		slots := h.order[index:min(int(h.n), index+len(dst))]
		for i, slot := range slots {
			dst[i] = b.rows[slot] &^ markBit
		}
		leaf, dst = b.next, dst[len(slots):]
	}
}

// At returns the row at a position.
func (l *List) At(position int) Row {
	leaf, index := l.locate(position)
	return l.bodies.At(leaf).rows[l.heads.At(leaf).order[index]] &^ markBit
}

// Prev returns the row before the entry at p, if there is one.
func (l *List) Prev(p Place) (Row, bool) {
	h, b := l.heads.At(p.leaf()), l.bodies.At(p.leaf())
	index := h.indexOf(p.slot())
	if index == 0 {
		if b.prev == none {
			return 0, false
		}
		h, b = l.heads.At(b.prev), l.bodies.At(b.prev)
		index = int(h.n)
	}
	return b.rows[h.order[index-1]] &^ markBit, true
}

// Next returns the row after the entry at p, if there is one.
func (l *List) Next(p Place) (Row, bool) {
	h, b := l.heads.At(p.leaf()), l.bodies.At(p.leaf())
	index := h.indexOf(p.slot()) + 1
	if index == int(h.n) {
		if b.next == none {
			return 0, false
		}
		h, b, index = l.heads.At(b.next), l.bodies.At(b.next), 0
	}
	return b.rows[h.order[index]] &^ markBit, true
}
