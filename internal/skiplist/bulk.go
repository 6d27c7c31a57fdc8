package skiplist

// loadFill is how full a Loader leaves a leaf: with room for the first updates,
// which would otherwise split every leaf in two.
const loadFill = leafSize * 4 / 5

// A Loader builds a List from the bottom up, out of rows that are in order.
type Loader struct {
	list       *List
	leaf, prev uint32 // the leaf being filled, and the one before
}

// Load returns a Loader for l, which must be new. The List cannot be used
// until the Loader is finished.
func (l *List) Load() Loader { return Loader{l, none, none} }

// Append adds a row after all the others, and returns its Place.
func (d *Loader) Append(key uint64, row Row, marked bool) Place {
	l := d.list
	switch {
	case d.leaf == none:
		d.leaf = l.newLeaf()
		l.root = d.leaf
	case l.heads.At(d.leaf).n == loadFill:
		d.Finish()
		d.leaf, d.prev = l.newLeafAfter(d.leaf), d.leaf
	}
	if marked {
		row |= markBit
	}
	h, b := l.heads.Edit(d.leaf), l.bodies.Edit(d.leaf)
	b.keys[h.n], b.rows[h.n] = key, row
	h.n++
	l.n++
	return place(d.leaf, h.n-1)
}

// Finish links the last leaf into the levels above.
func (d *Loader) Finish() {
	if d.prev == none {
		return
	}
	// Count the new rows as the previous leaf's, as if they had split off it.
	l := d.list
	k, _ := l.describe(0, d.leaf)
	l.count(l.heads.At(d.prev).up(), int32(k.count), int32(k.marks))
	l.promote(0, d.prev, d.leaf)
}
