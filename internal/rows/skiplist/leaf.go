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
		l.heads.Edit(l.root).ends = Head.flag() | Tail.flag()
	}
	leaf := l.descend(o, &target{key, func(other Row) bool { return o.Before(other, row) }})
	l.loaded = l.leafKeys(leaf).touch() // all at once; the search would wait for each line in turn
	return l.insertInto(o, leaf, key, row)
}

// InsertAt is Insert at a position, for a row that comparing cannot place. A search
// then finds no exact point among the entries whose keys are out of order.
func (l *List) InsertAt(o Owner, position int, key uint64, row Row) Place {
	if l.n == 0 {
		return l.Insert(o, key, row)
	}
	ahead := min(position, 1) // the entry goes behind the one ahead of it, if there is one
	leaf, index := l.locate(position - ahead)
	return l.put(o, leaf, uint8(index+ahead), key, row)
}

// Move gives the entry at p, which must not be marked, another key. It is Delete
// and then Insert, but waits for the two leaves at the same time.
func (l *List) Move(o Owner, p Place, key uint64, row Row) Place {
	from, leaf := l.TouchPlace(p), l.root
	for range l.height {
		b := l.blocks.At(leaf)
		leaf = b.child[b.below(key)%blockSize]
	}
	l.loaded = from + l.TouchLeaf(place(leaf, 0))
	l.Delete(o, p)
	if l.surrounds(leaf, key) {
		return l.insertInto(o, leaf, key, row)
	}
	return l.Insert(o, key, row)
}

// surrounds reports whether there is such a leaf, with keys on both sides of key.
func (l *List) surrounds(leaf uint32, key uint64) bool {
	if int(leaf) >= l.keys.Len() {
		return false
	}
	h, keys := l.heads.At(leaf), l.keys.At(leaf)
	return h.n > 0 && keys[h.order[0]] < key && key < keys[h.order[h.n-1]]
}

func (l *List) insertInto(o Owner, leaf uint32, key uint64, row Row) Place {
	index := l.searchLeaf(o, leaf, l.heads.At(leaf), l.leafKeys(leaf), &target{key, func(other Row) bool { return o.Before(other, row) }})
	return l.put(o, leaf, uint8(index), key, row)
}

// put adds an entry at an index of a leaf.
func (l *List) put(o Owner, leaf uint32, index uint8, key uint64, row Row) Place {
	h, keys := l.heads.Edit(leaf), l.editKeys(leaf)
	if h.n == leafSize {
		leaf, index = l.makeRoom(o, leaf, index)
		h, keys = l.heads.Edit(leaf), l.editKeys(leaf)
	}

	slot := h.order[h.n]
	copy(h.order[index+1:h.n+1], h.order[index:h.n])
	h.order[index], h.recent = slot, index
	h.n++
	l.rows.EditItem(leaf)[0][slot] = row // Edit's pointer would be checked for nil, by a load that misses the cache
	if keys != nil {
		keys[slot] = key
	}
	l.n++
	l.count(h.up(), 1, 0)
	if index == 0 {
		l.setFirst(h.up(), key, row)
	}
	l.changed(h.ends)
	p := place(leaf, slot)
	o.Placed(row, p)
	return p
}

// Delete removes the entry at p, which must not be marked. It compares no rows.
func (l *List) Delete(o Owner, p Place) {
	leaf, slot := p.leaf(), p.slot()
	h := l.heads.Edit(leaf)
	index, ends := h.indexOf(slot), h.ends
	copy(h.order[index:], h.order[index+1:h.n])
	h.n--
	h.order[h.n] = slot
	l.n--
	l.count(h.up(), -1, 0)
	if index == 0 && h.n > 0 {
		key, row := l.first(o, leaf)
		l.setFirst(h.up(), key, row)
	}
	if h.n <= leafMerge/2 && h.parent != none {
		l.mergeLeaf(o, leaf)
	}
	l.changed(ends)
}

// Renumber says that the row whose entry is at p has a new number.
func (l *List) Renumber(p Place, row Row) {
	h, rows := l.heads.At(p.leaf()), l.rows.Edit(p.leaf())
	rows[p.slot()] = rows[p.slot()]&markBit | row
	if h.order[0] == p.slot() && h.parent != none {
		l.setFirst(h.up(), l.blocks.At(h.parent).keys[h.index], row)
	}
}

// newLeaf adds an empty leaf, to which nothing links yet.
func (l *List) newLeaf() uint32 {
	leaf := l.heads.Push()
	l.rows.Push()
	if !l.keyless {
		l.keys.Push()
	}
	h := l.heads.Edit(leaf)
	for i := range h.order {
		h.order[i] = uint8(i)
	}
	h.parent = none
	return leaf
}

// moveEntries moves the entries of one leaf, from an index on, to the end of
// another. It leaves the level above to its caller.
func (l *List) moveEntries(o Owner, from uint32, index uint8, to uint32) {
	src, srcRows, srcKeys := l.heads.Edit(from), l.rows.At(from), l.leafKeys(from)
	dst, dstRows, dstKeys := l.heads.Edit(to), l.rows.Edit(to), l.editKeys(to)
	for _, old := range src.order[index:src.n] {
		slot := dst.order[dst.n]
		dst.n++
		dstRows[slot] = srcRows[old]
		if dstKeys != nil {
			dstKeys[slot] = srcKeys[old]
		}
		o.Placed(srcRows.at(old), place(to, slot))
	}
	src.n = index
	dst.ends |= src.ends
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
	right := l.newLeaf()
	l.moveEntries(o, leaf, at, right)
	l.promote(o, 0, leaf, right)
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
		k, _ := l.describe(o, 0, leaf)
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
	l.unlink(up)
	l.freeLeaf(o, leaf)
}

// freeLeaf gives an unlinked leaf's number to the last leaf.
func (l *List) freeLeaf(o Owner, leaf uint32) {
	l.heads.Remove(leaf)
	l.rows.Remove(leaf)
	if !l.keyless {
		l.keys.Remove(leaf)
	}
	if int(leaf) == l.heads.Len() {
		return
	}
	h, rows := l.heads.At(leaf), l.rows.At(leaf)
	for _, slot := range h.order[:h.n] {
		o.Placed(rows.at(slot), place(leaf, slot))
	}
	l.relink(h.up(), leaf)
}
