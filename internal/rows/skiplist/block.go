package skiplist

import (
	"math"
	"slices"
)

// A link is what a block knows of one child.
type link struct {
	key          uint64
	row          Row
	child        uint32
	count, marks uint32
}

func (b *block) link(i int32) link {
	return link{b.keys[i], b.rows[i], b.child[i], b.counts[i], b.marks[i]}
}

// count adds to the counts on every link above a block.
func (l *List) count(up uplink, rows, marks int32) {
	for up.block != none {
		b := l.blocks.Edit(up.block)
		b.counts[up.index%blockSize] += uint32(rows)
		if marks != 0 {
			b.marks[up.index%blockSize] += uint32(marks)
		}
		up = b.up
	}
}

// setFirst tells the levels above a block what its first entry is.
func (l *List) setFirst(up uplink, key uint64, row Row) {
	for up.block != none {
		b := l.blocks.Edit(up.block)
		b.keys[up.index], b.rows[up.index] = key, row
		if up.index != 0 {
			return
		}
		up = b.up
	}
}

// describe returns the link that a block of some level should have, and where
// it has it. Level 0 is the leaves.
func (l *List) describe(o Owner, level int32, id uint32) (link, uplink) {
	if level == 0 {
		h := l.heads.At(id)
		key, row := l.first(o, id)
		return link{key, row, id, uint32(h.n), l.rows.At(id).marked(h.order[:h.n])}, h.up()
	}
	b := l.blocks.At(id)
	return link{b.keys[0], b.rows[0], id, b.counts.total(b.n), b.marks.total(b.n)}, b.up
}

func (l *List) setUp(level int32, id uint32, up uplink) {
	if level == 0 {
		h := l.heads.Edit(id)
		h.parent, h.index = up.block, up.index
	} else {
		l.blocks.Edit(id).up = up
	}
}

// setLink writes link i of a block, and points the child back at it.
func (l *List) setLink(id uint32, i int32, k link) {
	b := l.blocks.Edit(id)
	b.keys[i], b.rows[i], b.child[i], b.counts[i], b.marks[i] = k.key, k.row, k.child, k.count, k.marks
	l.setUp(b.level-1, k.child, uplink{id, uint8(i)})
}

// relink says that the child under up has a new number.
func (l *List) relink(up uplink, child uint32) {
	if up.block == none {
		l.root = child
	} else {
		l.blocks.Edit(up.block).child[up.index] = child
	}
}

func (b *block) truncate(n int32) {
	for ; b.n > n; b.n-- {
		b.keys[b.n-1] = math.MaxUint64
	}
}

func (l *List) newBlock(level int32) uint32 {
	id := l.blocks.Push()
	b := l.blocks.Edit(id)
	b.level, b.up.block, b.n = level, none, blockSize
	b.truncate(0)
	return id
}

// moveLinks moves the links of one block, from an index on, to the end of another.
func (l *List) moveLinks(from uint32, index int32, to uint32) {
	src, dst := l.blocks.Edit(from), l.blocks.Edit(to)
	for i := index; i < src.n; i++ {
		l.setLink(to, dst.n, src.link(i))
		dst.n++
	}
	src.truncate(index)
}

// promote gives the level above a link to right, which has split off left.
func (l *List) promote(o Owner, level int32, left, right uint32) {
	leftLink, up := l.describe(o, level, left)
	rightLink, _ := l.describe(o, level, right)
	switch {
	case up.block == none:
		l.height++
		l.root = l.newBlock(l.height)
		l.blocks.Edit(l.root).n = 1
		up = uplink{l.root, 0}
	case l.blocks.At(up.block).n == blockSize:
		sibling := l.newBlock(level + 1)
		l.moveLinks(up.block, blockSize/2, sibling)
		l.promote(o, level+1, up.block, sibling)
		_, up = l.describe(o, level, left)
	}
	b, at := l.blocks.Edit(up.block), int32(up.index)
	for i := b.n; i > at+1; i-- {
		l.setLink(up.block, i, b.link(i-1))
	}
	b.n++
	l.setLink(up.block, at, leftLink)
	l.setLink(up.block, at+1, rightLink)
}

// mergeable looks for a neighbour that child i can merge with, and returns the
// index of the right one of the two.
func (b *block) mergeable(i uint8, limit int, size func(i uint8) int) (right uint8, ok bool) {
	if i > 0 && size(i-1)+size(i) <= limit {
		return i, true
	}
	return i + 1, int32(i)+1 < b.n && size(i)+size(i+1) <= limit
}

// unlink removes the link to a child that is empty, or has been emptied into
// the child before it. Blocks may have other numbers afterwards.
func (l *List) unlink(up uplink) {
	// Blocks are freed last, highest number first, since freeing renumbers.
	var buf [8]uint32
	dead := buf[:0]
	for again := true; again; {
		l.removeLink(up)
		up, again = l.mergeBlock(up.block)
		if again {
			dead = append(dead, l.blocks.At(up.block).child[up.index])
		}
	}
	for l.height > 0 && l.blocks.At(l.root).n == 1 {
		dead = append(dead, l.root)
		l.root = l.blocks.At(l.root).child[0]
		l.height--
		l.setUp(l.height, l.root, uplink{block: none})
	}
	slices.Sort(dead)
	for _, id := range slices.Backward(dead) {
		l.freeBlock(id)
	}
}

func (l *List) removeLink(up uplink) {
	b, at := l.blocks.Edit(up.block), int32(up.index)
	if at > 0 {
		b.counts[at-1] += b.counts[at]
		b.marks[at-1] += b.marks[at]
	}
	for i := at + 1; i < b.n; i++ {
		l.setLink(up.block, i-1, b.link(i))
	}
	b.truncate(b.n - 1)
	if at == 0 && b.n > 0 {
		l.setFirst(b.up, b.keys[0], b.rows[0])
	}
}

// mergeBlock joins a sparse block with a neighbour. If that leaves a block
// empty, or this one already is, it returns the link to remove.
func (l *List) mergeBlock(id uint32) (up uplink, emptied bool) {
	b := l.blocks.At(id)
	up = b.up
	if up.block == none || b.n > blockMerge/2 {
		return up, false
	}
	if b.n == 0 {
		return up, true
	}
	parent := l.blocks.At(up.block)
	size := func(i uint8) int { return int(l.blocks.At(parent.child[i]).n) }
	up.index, emptied = parent.mergeable(up.index, blockMerge, size)
	if emptied {
		l.moveLinks(parent.child[up.index], 0, parent.child[up.index-1])
	}
	return up, emptied
}

// freeBlock gives an unlinked block's number to the last block.
func (l *List) freeBlock(id uint32) {
	l.blocks.Remove(id)
	if int(id) == l.blocks.Len() {
		return
	}
	b := l.blocks.Edit(id)
	for i, child := range b.child[:b.n] {
		l.setUp(b.level-1, child, uplink{id, uint8(i)})
	}
	l.relink(b.up, id)
}
