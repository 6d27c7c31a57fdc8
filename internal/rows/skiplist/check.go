package skiplist

import (
	"fmt"
	"slices"
)

// Check returns an error if the List contradicts itself or its owner. stored
// returns the key that a row should have, and the Place that the owner keeps.
func (l *List) Check(o Owner, stored func(Row) (key uint64, at Place)) error {
	c := checker{List: l, owner: o, stored: stored, lastLeaf: none}
	if l.root != none {
		if err := c.subtree(l.height, l.root); err != nil {
			return err
		}
		if next := l.bodies.At(c.lastLeaf).next; next != none {
			return fmt.Errorf("index: the last leaf is followed by leaf %d", next)
		}
	}
	if c.rowsSeen != l.n || c.leavesSeen != l.heads.Len() || c.blocksSeen != l.blocks.Len() {
		return fmt.Errorf("index: the root leads to %d of %d rows, %d of %d leaves and %d of %d blocks",
			c.rowsSeen, l.n, c.leavesSeen, l.heads.Len(), c.blocksSeen, l.blocks.Len())
	}
	return nil
}

// A checker walks a List in order.
type checker struct {
	*List
	owner  Owner
	stored func(Row) (uint64, Place)

	rowsSeen, leavesSeen, blocksSeen int

	lastLeaf uint32
	lastKey  uint64
	lastRow  Row
}

func (c *checker) subtree(level int32, id uint32) error {
	if level == 0 {
		return c.leaf(id)
	}
	c.blocksSeen++
	b := c.blocks.At(id)
	for i := range b.n {
		want, up := c.describe(level-1, b.child[i])
		if b.link(i) != want || want.count == 0 || up != (uplink{id, uint8(i)}) {
			return fmt.Errorf("index: link %d of block %d is %+v, but its child says %+v under %+v", i, id, b.link(i), want, up)
		}
		if err := c.subtree(level-1, b.child[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) leaf(id uint32) error {
	h, b := c.heads.At(id), c.bodies.At(id)
	if b.prev != c.lastLeaf || b.prev != none && c.bodies.At(b.prev).next != id {
		return fmt.Errorf("index: leaf %d is not chained to leaf %d, which comes before it", id, c.lastLeaf)
	}
	c.leavesSeen++
	c.lastLeaf = id

	slots := h.order
	slices.Sort(slots[:])
	for i, slot := range slots {
		if int(slot) != i {
			return fmt.Errorf("index: leaf %d does not list each of its slots once", id)
		}
	}
	for _, slot := range h.order[:h.n] {
		if err := c.entry(b.keys[slot], b.rows[slot]&^markBit, place(id, slot)); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) entry(key uint64, row Row, at Place) error {
	if wantKey, wantAt := c.stored(row); key != wantKey || at != wantAt {
		return fmt.Errorf("index: row %d has key %#x at place %#x, but its owner says %#x at %#x", row, key, at, wantKey, wantAt)
	}
	if c.rowsSeen > 0 && (key < c.lastKey || key == c.lastKey && !c.owner.Before(c.lastRow, row)) {
		return fmt.Errorf("index: row %d is out of order at position %d", row, c.rowsSeen)
	}
	c.rowsSeen++
	c.lastKey, c.lastRow = key, row
	return nil
}
