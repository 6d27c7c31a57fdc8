package skiplist

// A search for a point a little ahead of a known entry need not start at the root.
// That makes a rank in a small group quicker: see BenchmarkGroups.

// nearLeaves is how many leaves such a search looks back.
const nearLeaves = 4

// leafNear returns the leaf that Seek would reach for a key that is not above that
// of the entry at p, if it is the entry's leaf or close before it.
func (l *List) leafNear(p Place, key uint64) (leaf uint32, ok bool) {
	up := l.heads.At(p.leaf()).up()
	if up.block == none {
		return 0, false
	}
	b := l.blocks.At(up.block)
	for i := int(up.index); i > max(0, int(up.index)-nearLeaves); i-- {
		if b.keys[i] < key {
			return b.child[i], i == int(up.index) || b.keys[i+1] > key
		}
	}
	return 0, false
}

// SeekNear is Seek for a point that is not behind the entry at p.
func (l *List) SeekNear(p Place, key uint64, before func(Row) bool) int {
	leaf, ok := l.leafNear(p, key)
	if !ok {
		return l.Seek(key, before)
	}
	h := l.heads.At(leaf)
	return l.rowsAhead(h.up()) + int(l.searchLeaf(nil, leaf, h, l.leafKeys(leaf), &target{key: key, before: before}))
}

// TouchLinks loads what SeekNear reads of the block above an entry. The List must
// have more than one leaf.
func (l *List) TouchLinks(p Place) uint64 {
	h := l.heads.At(p.leaf())
	b, i := l.blocks.At(h.parent), h.index%blockSize
	return b.keys[i] + uint64(b.child[i])
}

// Near returns, after TouchLinks, a Place in the leaf that SeekNear reads, or
// Nowhere if it starts at the root.
func (l *List) Near(p Place, key uint64) Place {
	if leaf, ok := l.leafNear(p, key); ok {
		return place(leaf, 0)
	}
	return Nowhere
}

// TouchLeaf loads what a search reads of the leaf that p is in.
func (l *List) TouchLeaf(p Place) uint64 { return l.TouchPlace(p) + l.leafKeys(p.leaf()).touch() }
