package skiplist

// These methods load what an operation will need, so that a caller with many
// operations can overlap their cache misses. They return what they loaded only
// so that the compiler keeps the load.

// TouchPlace loads what Position and Delete read of an entry's leaf.
func (l *List) TouchPlace(p Place) uint64 {
	if p == Nowhere {
		return 0
	}
	return uint64(l.heads.At(p.leaf()).n)
}

// LeafFor returns the leaf in which the entries with a key begin. The List
// must not be empty.
func (l *List) LeafFor(key uint64) uint32 {
	id := l.root
	for range l.height {
		b := l.blocks.At(id)
		id = b.child[b.below(key)%blockSize]
	}
	return id
}

// TouchLeaf loads what Insert reads of a leaf.
func (l *List) TouchLeaf(leaf uint32) uint64 {
	k := &l.bodies.At(leaf).keys
	return uint64(l.heads.At(leaf).n) + k[0] + k[8] + k[16] + k[24] + k[32] + k[40] + k[48] + k[leafSize-1]
}
