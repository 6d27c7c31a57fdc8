package skiplist

// loadFill is how full a Loader leaves a leaf: with room for the first updates,
// which would otherwise split every leaf in two.
const loadFill = leafSize * 4 / 5

// A Loader builds a List from the bottom up, out of rows that are in order.
type Loader struct {
	list  *List
	owner Owner // only if the List has no keys
	fill  uint8

	leaf uint32 // the one being filled; leaves are numbered in their order
	head *leafHead
	rows *leafRows
	keys *leafKeys
}

// Load returns a Loader for l, which must be new. The List cannot be used
// until the Loader is finished.
func (l *List) Load() Loader { return Loader{list: l, fill: loadFill} }

// LoadPacked is Load for a List that will seldom change. Its leaves are full and,
// as after DropKeys, have no keys. o must know each row by the time it is appended.
func (l *List) LoadPacked(o Owner) Loader {
	l.DropKeys()
	return Loader{list: l, owner: o, fill: leafSize}
}

// LoadFull is Load with full leaves, for a List whose rows will mostly move out
// of their leaves and not into them.
func (l *List) LoadFull() Loader { return Loader{list: l, fill: leafSize} }

// Loaded returns the Place that the Loader of LoadFull gives the row at a position.
func Loaded(position uint32) Place { return place(position/leafSize, uint8(position%leafSize)) }

// Append adds a row after all the others, and returns its Place.
func (d *Loader) Append(key uint64, row Row, marked bool) Place {
	if d.head == nil || d.head.n == d.fill {
		d.nextLeaf()
	}
	if marked {
		row |= markBit
	}
	slot := d.head.n
	d.rows[slot] = row
	if d.keys != nil {
		d.keys[slot] = key
	}
	d.head.n++
	d.list.n++
	return place(d.leaf, slot)
}

func (d *Loader) nextLeaf() {
	l := d.list
	d.linkLeaf()
	d.leaf = l.newLeaf()
	if d.leaf == 0 {
		l.root = 0
	}
	d.head, d.rows, d.keys = l.heads.Edit(d.leaf), l.rows.Edit(d.leaf), l.editKeys(d.leaf)
}

// linkLeaf links the leaf that was being filled into the levels above.
func (d *Loader) linkLeaf() {
	if d.leaf == 0 {
		return
	}
	// Count the new rows as the previous leaf's, as if they had split off it.
	l, prev := d.list, d.leaf-1
	k, _ := l.describe(d.owner, 0, d.leaf)
	l.count(l.heads.At(prev).up(), int32(k.count), int32(k.marks))
	l.promote(d.owner, 0, prev, d.leaf)
}

// Finish ends the use of the Loader.
func (d *Loader) Finish() {
	if d.head == nil {
		return
	}
	d.linkLeaf()
	for _, end := range [...]End{Head, Tail} {
		d.list.flagLeaves(end)
		d.list.changes[end] += stampSlack
	}
}
