package skiplist

// loadFill is how full a Loader leaves a leaf: with room for the first updates,
// which would otherwise split every leaf in two.
const loadFill = leafSize * 4 / 5

// A Loader builds a List from the bottom up, out of rows that are in order.
type Loader struct {
	list *List
	leaf uint32 // the one being filled; leaves are numbered in their order
	head *leafHead
	body *leafBody
}

// Load returns a Loader for l, which must be new. The List cannot be used
// until the Loader is finished.
func (l *List) Load() Loader { return Loader{list: l} }

// Loaded returns the Place that a Loader gives the row at a position.
func Loaded(position uint32) Place { return place(position/loadFill, uint8(position%loadFill)) }

// Append adds a row after all the others, and returns its Place.
func (d *Loader) Append(key uint64, row Row, marked bool) Place {
	if d.head == nil || d.head.n == loadFill {
		d.nextLeaf()
	}
	if marked {
		row |= markBit
	}
	slot := d.head.n
	d.body.keys[slot], d.body.rows[slot] = key, row
	d.head.n++
	d.list.n++
	return place(d.leaf, slot)
}

func (d *Loader) nextLeaf() {
	l := d.list
	if d.head == nil {
		l.root = l.newLeaf()
	} else {
		d.Finish()
		d.leaf = l.newLeafAfter(d.leaf)
	}
	d.head, d.body = l.heads.Edit(d.leaf), l.bodies.Edit(d.leaf)
}

// Finish links the last leaf into the levels above.
func (d *Loader) Finish() {
	if d.leaf == 0 {
		return
	}
	// Count the new rows as the previous leaf's, as if they had split off it.
	l, prev := d.list, d.leaf-1
	k, _ := l.describe(0, d.leaf)
	l.count(l.heads.At(prev).up(), int32(k.count), int32(k.marks))
	l.promote(0, prev, d.leaf)
}
