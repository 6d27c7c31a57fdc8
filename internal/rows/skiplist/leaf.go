package skiplist

// Two neighbours merge when together they hold no more than this. The gap to
// a full block keeps a split and a merge from undoing each other.
const (
	leafMerge  = leafSize - 8
	blockMerge = blockSize - 16
)

// A full leaf shares its entries with a neighbour that has no more than this,
// and does not split. Leaves are then four fifths full, not two thirds; see
// BenchmarkMemory.
const leafShare = leafSize - 8

// Insert adds an entry for a row, tells the owner its Place, and returns it.
func (l *List) Insert(o Owner, key uint64, row Row) Place {
	if l.root == none {
		l.root = l.newLeaf()
	}
	leaf := l.descend(key, func(other Row) bool { return o.Before(other, row) })
	l.loaded = l.bodies.At(leaf).touchKeys() // all at once; the search would wait for each line in turn
	return l.insertInto(o, leaf, key, row)
}

// Move gives the entry at p, which must not be marked, another key. It is Delete
// and then Insert, but waits for the two leaves at the same time.
func (l *List) Move(o Owner, p Place, key uint64, row Row) Place {
	from, leaf := l.TouchPlace(p), l.root
	for range l.height {
		b := l.blocks.At(leaf)
		leaf = b.child[b.below(key)%blockSize]
	}
	l.loaded = from + l.TouchPlace(place(leaf, 0)) + l.bodies.At(leaf).touchKeys()
	l.Delete(o, p)
	if l.surrounds(leaf, key) {
		return l.insertInto(o, leaf, key, row)
	}
	return l.Insert(o, key, row)
}

// surrounds reports whether there is such a leaf, with keys on both sides of key.
func (l *List) surrounds(leaf uint32, key uint64) bool {
	if int(leaf) >= l.heads.Len() {
		return false
	}
	h, b := l.heads.At(leaf), l.bodies.At(leaf)
	return h.n > 0 && b.keys[h.order[0]] < key && key < b.keys[h.order[h.n-1]]
}

func (l *List) insertInto(o Owner, leaf uint32, key uint64, row Row) Place {
	h, b := l.heads.Edit(leaf), l.bodies.Edit(leaf)
	index := uint8(searchLeaf(h, b, key, func(other Row) bool { return o.Before(other, row) }))
	if h.n == leafSize {
		leaf, index = l.makeRoom(o, leaf, index)
		h, b = l.heads.Edit(leaf), l.bodies.Edit(leaf)
	}

	slot := h.order[h.n]
	copy(h.order[index+1:h.n+1], h.order[index:h.n])
	h.order[index], h.recent = slot, index
	h.n++
	b.keys[slot], b.rows[slot] = key, row
	l.n++
	l.count(h.up(), 1, 0)
	if index == 0 {
		l.setFirst(h.up(), key, row)
	}
	p := place(leaf, slot)
	o.Placed(row, p)
	return p
}

// Delete removes the entry at p, which must not be marked. It compares no rows.
func (l *List) Delete(o Owner, p Place) {
	leaf, slot := p.leaf(), p.slot()
	h, b := l.heads.Edit(leaf), l.bodies.At(leaf)
	index := h.indexOf(slot)
	copy(h.order[index:], h.order[index+1:h.n])
	h.n--
	h.order[h.n] = slot
	l.n--
	l.count(h.up(), -1, 0)
	if index == 0 && h.n > 0 {
		l.setFirst(h.up(), b.keys[h.order[0]], b.rows[h.order[0]]&^markBit)
	}
	if h.n <= leafMerge/2 && h.parent != none {
		l.mergeLeaf(o, leaf)
	}
}

// Renumber says that the row whose entry is at p has a new number.
func (l *List) Renumber(p Place, row Row) {
	h, b := l.heads.At(p.leaf()), l.bodies.Edit(p.leaf())
	b.rows[p.slot()] = b.rows[p.slot()]&markBit | row
	if h.order[0] == p.slot() {
		l.setFirst(h.up(), b.keys[p.slot()], row)
	}
}

func (l *List) newLeaf() uint32 {
	leaf := l.heads.Push()
	l.bodies.Push()
	h, b := l.heads.Edit(leaf), l.bodies.Edit(leaf)
	for i := range h.order {
		h.order[i] = uint8(i)
	}
	h.parent, b.prev, b.next = none, none, none
	return leaf
}

// newLeafAfter adds an empty leaf to the chain, but not to the level above.
func (l *List) newLeafAfter(prev uint32) uint32 {
	leaf := l.newLeaf()
	l.chain(leaf, l.bodies.At(prev).next)
	l.chain(prev, leaf)
	return leaf
}

func (l *List) chain(prev, next uint32) {
	if prev != none {
		l.bodies.Edit(prev).next = next
	}
	if next != none {
		l.bodies.Edit(next).prev = prev
	}
}

// moveEntries moves the entries of one leaf, from an index on, to the end of
// another. It leaves the level above to its caller.
func (l *List) moveEntries(o Owner, from uint32, index uint8, to uint32) {
	src, srcBody := l.heads.Edit(from), l.bodies.At(from)
	dst, dstBody := l.heads.Edit(to), l.bodies.Edit(to)
	for _, old := range src.order[index:src.n] {
		slot := dst.order[dst.n]
		dst.n++
		dstBody.keys[slot], dstBody.rows[slot] = srcBody.keys[old], srcBody.rows[old]
		o.Placed(srcBody.rows[old]&^markBit, place(to, slot))
	}
	src.n = index
}

// makeRoom makes room for an entry at an index of a full leaf, and returns
// where that entry belongs afterwards.
func (l *List) makeRoom(o Owner, leaf uint32, index uint8) (uint32, uint8) {
	h := l.heads.At(leaf)
	if index == h.recent || index == h.recent+1 {
		// Entries that arrive in order, as rising scores and ties do, would leave
		// a trail of half-empty leaves if these split in the middle.
		return l.splitLeaf(o, leaf, index, min(max(index, 1), leafSize-1))
	}
	if h.parent != none {
		b, i := l.blocks.At(h.parent), int32(h.index)
		if i > 0 && b.counts[i-1] <= leafShare {
			return l.level(o, h.parent, i-1, index+uint8(b.counts[i-1]))
		}
		if i+1 < b.n && b.counts[i+1] <= leafShare {
			return l.level(o, h.parent, i, index)
		}
	}
	return l.splitLeaf(o, leaf, index, leafSize/2)
}

func (l *List) splitLeaf(o Owner, leaf uint32, index, at uint8) (uint32, uint8) {
	right := l.newLeafAfter(leaf)
	l.moveEntries(o, leaf, at, right)
	l.promote(0, leaf, right)
	return l.either(leaf, right, index)
}

// level evens out the leaves under links i and i+1 of a block. index counts
// from the start of the first.
func (l *List) level(o Owner, block uint32, i int32, index uint8) (uint32, uint8) {
	b := l.blocks.At(block)
	left, right := b.child[i], b.child[i+1]
	h, had := l.heads.Edit(right), uint8(b.counts[i+1])
	if half := (uint8(b.counts[i]) + had) / 2; had > half {
		h.rotate(had - half)
		l.moveEntries(o, right, half, left)
	} else {
		l.moveEntries(o, left, half, right)
		h.rotate(had)
	}
	for j, leaf := range [...]uint32{left, right} {
		k, _ := l.describe(0, leaf)
		l.setLink(block, i+int32(j), k)
	}
	return l.either(left, right, index)
}

// rotate puts a leaf's first n entries last.
func (h *leafHead) rotate(n uint8) {
	old := h.order
	copy(h.order[copy(h.order[:], old[n:h.n]):], old[:n])
}

// either turns an index from the start of left into one in left or right.
func (l *List) either(left, right uint32, index uint8) (uint32, uint8) {
	if n := l.heads.At(left).n; index > n {
		return right, index - n
	}
	return left, index
}

// mergeLeaf removes a leaf if it is empty, or joins it with a sparse neighbour.
func (l *List) mergeLeaf(o Owner, leaf uint32) {
	h := l.heads.At(leaf)
	up := h.up()
	if h.n > 0 {
		b := l.blocks.At(up.block)
		var ok bool
		up.index, ok = b.mergeable(up.index, leafMerge, func(i uint8) int { return int(b.counts[i]) })
		if !ok {
			return
		}
		leaf = b.child[up.index]
		l.moveEntries(o, leaf, 0, b.child[up.index-1])
	}
	body := l.bodies.At(leaf)
	l.chain(body.prev, body.next)
	l.unlink(up)
	l.freeLeaf(o, leaf)
}

// freeLeaf gives an unlinked leaf's number to the last leaf.
func (l *List) freeLeaf(o Owner, leaf uint32) {
	l.heads.Remove(leaf)
	l.bodies.Remove(leaf)
	if int(leaf) == l.heads.Len() {
		return
	}
	h, b := l.heads.At(leaf), l.bodies.At(leaf)
	for _, slot := range h.order[:h.n] {
		o.Placed(b.rows[slot]&^markBit, place(leaf, slot))
	}
	l.chain(b.prev, leaf)
	l.chain(leaf, b.next)
	l.relink(h.up(), leaf)
}
