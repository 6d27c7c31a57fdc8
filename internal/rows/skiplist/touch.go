package skiplist

// The functions here load what an operation will need, so that a caller with
// many operations can overlap their cache misses. They change nothing, and
// return what they loaded only so that the compiler keeps the load.

// TouchPlace loads what Position and Delete read of an entry's leaf.
func (l *List) TouchPlace(p Place) uint64 { return uint64(l.heads.At(p.leaf()).n) }

// TouchCounts loads what they read of the block above it. The List must have
// more than one leaf.
func (l *List) TouchCounts(p Place) uint64 {
	h := l.heads.At(p.leaf())
	b, i := l.blocks.At(h.parent), h.index%blockSize
	return uint64(b.counts[0] + b.counts[i/3] + b.counts[i-i/3] + b.counts[i] + b.up.block)
}

// A Search is the way to where a key belongs in a List of more than one leaf.
type Search struct {
	List *List
	Key  uint64

	block *block // of level 1
	link  uint
	leaf  uint32
	head  *leafHead
	keys  *leafKeys
}

// TouchSearches loads what Insert reads for each of the keys. The levels near
// the root stay in the cache. Below them, every step is taken for all keys
// before the next is for any.
func TouchSearches(searches []Search) (loaded uint64) {
	for i := range searches {
		s := &searches[i]
		b := s.List.blocks.At(s.List.root)
		for range s.List.height - 1 {
			b = s.List.blocks.At(b.child[b.below(s.Key)%blockSize])
		}
		s.block, s.link = b, 0
	}
	for run := uint(blockSize / 4); run > 0; run /= 4 {
		for i := range searches {
			s := &searches[i]
			s.link = s.block.quarter(s.Key, s.link, run)
		}
	}
	for i := range searches {
		b, link := searches[i].block, searches[i].link%blockSize
		loaded += uint64(b.child[link] + b.counts[link] + b.up.block)
	}
	for i := range searches {
		s := &searches[i]
		s.leaf = s.block.child[s.link%blockSize]
		s.head, s.keys = s.List.heads.At(s.leaf), s.List.leafKeys(s.leaf)
	}
	for i := range searches {
		loaded += uint64(searches[i].head.n) + searches[i].keys.touch()
	}
	for i := range searches {
		s := &searches[i]
		free := s.head.order[min(s.head.n, leafSize-1)]
		loaded += uint64(s.List.rows.Item(s.leaf)[0][free]) // At's pointer would be checked for nil, by another load
	}
	return loaded
}

func (k *leafKeys) touch() uint64 {
	if k == nil {
		return 0
	}
	return k[0] + k[8] + k[16] + k[24] + k[32] + k[40] + k[48]
}
