package skiplist

import (
	"fmt"
	"slices"
)

// Check returns an error if the List contradicts itself or its owner. placeOf
// returns the Place that the owner keeps for a row.
func (l *List) Check(o Owner, placeOf func(Row) Place) error {
	c := checker{List: l, owner: o, placeOf: placeOf}
	if l.root != none {
		if err := c.subtree(l.height, l.root); err != nil {
			return err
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
	owner   Owner
	placeOf func(Row) Place

	rowsSeen, leavesSeen, blocksSeen int

	lastKey uint64
	lastRow Row
}

func (c *checker) subtree(level int32, id uint32) error {
	if level == 0 {
		return c.leaf(id)
	}
	c.blocksSeen++
	b := c.blocks.At(id)
	for i := range b.n {
		want, up := c.describe(c.owner, level-1, b.child[i])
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
	c.leavesSeen++
	h := c.heads.At(id)
	for end, rowsBetween := range [...]int{Head: c.rowsSeen, Tail: c.n - c.rowsSeen - int(h.n)} {
		if rowsBetween <= StampRows && h.ends&End(end).flag() == 0 {
			return fmt.Errorf("index: leaf %d is %d rows from an end, but is not flagged", id, rowsBetween)
		}
	}
	slots := h.order
	slices.Sort(slots[:])
	for i, slot := range slots {
		if int(slot) != i {
			return fmt.Errorf("index: leaf %d does not list each of its slots once", id)
		}
	}
	for _, slot := range h.order[:h.n] {
		row := c.rows.At(id).at(slot)
		key := c.owner.Key(row)
		if !c.keyless {
			key = c.keys.At(id)[slot]
		}
		if err := c.entry(key, row, place(id, slot)); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) entry(key uint64, row Row, at Place) error {
	if wantKey, wantAt := c.owner.Key(row), c.placeOf(row); key != wantKey || at != wantAt {
		return fmt.Errorf("index: row %d has key %#x at place %#x, but its owner says %#x at %#x", row, key, at, wantKey, wantAt)
	}
	if c.rowsSeen > 0 && (key < c.lastKey || key == c.lastKey && !c.owner.Before(c.lastRow, row)) {
		return fmt.Errorf("index: row %d is out of order at position %d", row, c.rowsSeen)
	}
	c.rowsSeen++
	c.lastKey, c.lastRow = key, row
	return nil
}
