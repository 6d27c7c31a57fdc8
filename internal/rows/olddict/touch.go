package dict

// A lookup waits for memory twice: for a slot and then for a row. The methods
// here split it into steps that do not wait for their own result, so that a
// caller can take each step for many names, and have the waits overlap. They
// return what they loaded only so that the compiler keeps the load.

// TouchSlot loads the slot at which a search for hash starts.
func (d *Dict) TouchSlot(hash Hash) uint64 {
	if d.index.slots == 0 {
		return 0
	}
	slots := d.index.segment(hash).slots
	return uint64(slots[int(hash)&(len(slots)-1)][0])
}

// Guess returns the first row with that hash, without looking at its name.
func (d *Dict) Guess(hash Hash) (ID, bool) {
	if d.index.slots == 0 {
		return 0, false
	}
	id, _, ok := d.index.segment(hash).next(hash, int(hash))
	return id, ok
}

// TouchRow loads both ends of a row.
func (d *Dict) TouchRow(id ID) uint64 {
	row := d.rows.Item(id)
	return uint64(row[0] + row[len(row)-1])
}

// TouchRows is TouchRow for each row of a page that is about to be read.
//
//go:noinline
func (d *Dict) TouchRows(ids []ID) (loaded uint64) {
	for _, id := range ids {
		loaded += d.TouchRow(id)
	}
	return loaded
}

// TouchName loads the start of a row's name.
func (d *Dict) TouchName(id ID) uint64 {
	if h := d.head(id); h.size == longName {
		return uint64(d.names.get(*h.ref())[0])
	}
	return 0
}
