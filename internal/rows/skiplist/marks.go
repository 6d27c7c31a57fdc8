package skiplist

// Marked reports whether the entry at p is marked.
func (l *List) Marked(p Place) bool { return l.rows.At(p.leaf())[p.slot()]&markBit != 0 }

// Mark sets or clears the mark of the entry at p.
func (l *List) Mark(p Place, marked bool) {
	if l.Marked(p) == marked {
		return
	}
	l.rows.Edit(p.leaf())[p.slot()] ^= markBit
	change := int32(-1)
	if marked {
		change = 1
	}
	l.count(l.heads.At(p.leaf()).up(), 0, change)
}

// Marks returns the number of marked entries up to and including a position.
func (l *List) Marks(position int) int {
	leaf, index := l.locate(position)
	h := l.heads.At(leaf)
	n := l.rows.At(leaf).marked(h.order[:index+1])
	for up := h.up(); up.block != none; {
		b := l.blocks.At(up.block)
		n += b.marks.before(up.index)
		up = b.up
	}
	return int(n)
}

func (r *leafRows) marked(slots []uint8) (n uint32) {
	for _, slot := range slots {
		n += r[slot] / markBit
	}
	return n
}
