package skiplist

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

// outermost returns the leaf at one end of those under a block of some level.
func (l *List) outermost(level int32, id uint32, end End) (leaf uint32) {
	for range level {
		b := l.blocks.At(id)
		id = b.child[int32(end)*(b.n-1)]
	}
	return id
}

// neighbour returns the next leaf toward an end, or none.
func (l *List) neighbour(leaf uint32, toward End) uint32 {
	for up := l.heads.At(leaf).up(); up.block != none; {
		b := l.blocks.At(up.block)
		if i := int32(up.index) + 2*int32(toward) - 1; 0 <= i && i < b.n {
			return l.outermost(b.level-1, b.child[i], 1-toward)
		}
		up = b.up
	}
	return none
}

// Fill fills dst with the rows from a position on. There must be that many.
func (l *List) Fill(dst []Row, position int) {
	if len(dst) == 0 {
		return
	}
	for leaf, index := l.locate(position); ; leaf, index = l.neighbour(leaf, Tail), 0 {
		h, rows := l.heads.At(leaf), l.rows.At(leaf)
		slots := h.order[index:min(int(h.n), index+len(dst))]
		for i, slot := range slots {
			dst[i] = rows.at(slot)
		}
		dst = dst[len(slots):]
		if len(dst) == 0 {
			return
		}
	}
}

// At returns the row at a position.
func (l *List) At(position int) Row { return l.rowAt(l.locate(position)) }

func (l *List) rowAt(leaf uint32, index int) Row {
	return l.rows.At(leaf).at(l.heads.At(leaf).order[index])
}

// Prev returns the row before the entry at p, if there is one.
func (l *List) Prev(p Place) (Row, bool) {
	leaf := p.leaf()
	index := l.heads.At(leaf).indexOf(p.slot())
	if index == 0 {
		leaf = l.neighbour(leaf, Head)
		if leaf == none {
			return 0, false
		}
		index = int(l.heads.At(leaf).n)
	}
	return l.rowAt(leaf, index-1), true
}

// Next returns the row after the entry at p, if there is one.
func (l *List) Next(p Place) (Row, bool) {
	leaf, h := p.leaf(), l.heads.At(p.leaf())
	index := h.indexOf(p.slot()) + 1
	if index == int(h.n) {
		leaf, index = l.neighbour(leaf, Tail), 0
		if leaf == none {
			return 0, false
		}
	}
	return l.rowAt(leaf, index), true
}
