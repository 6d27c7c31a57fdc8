package dict

// A lookup waits for memory twice: for a slot and then for a row. The methods
// here split it into steps that do not wait for their own result, so that a
// caller can take each step for many names, and have the waits overlap. They
// return what they loaded only so that the compiler keeps the load.

// TouchSlot loads the slots at which a search for hash starts.
func (d *Dict) TouchSlot(hash Hash) uint64 {
	index := d.index.Get()
	if index == nil {
		return 0
	}
	slots := index.directory.Items[index.link(hash)].slots // as segment does, which would keep this from being inlined
	return uint64(slots[hash&Hash(len(slots)-1)][0] + slots[(hash+5)&Hash(len(slots)-1)][0])
}

// Guess returns the first row with that hash, without looking at its name. It
// finds none in a Dict that is too small to have an index.
func (d *Dict) Guess(hash Hash) (ID, bool) {
	index := d.index.Get()
	if index == nil {
		return 0, false
	}
	id, _, ok := index.segment(hash).next(hash, int(hash))
	return id, ok
}

// TouchRow loads both ends of a row.
func (d *Dict) TouchRow(id ID) uint64 { return d.page(id).Touch(rowIn(id)) }

// TouchRows is TouchRow for each of the rows that are about to be read.
//
//go:noinline
func (d *Dict) TouchRows(ids []ID) (loaded uint64) {
	for _, id := range ids {
		loaded += d.TouchRow(id)
	}
	return loaded
}

// TouchName loads the start of a name that is too long for its row.
func (d *Dict) TouchName(id ID) uint64 {
	a := d.arena.Get()
	if a == nil || d.cell(id).form() != formLong {
		return 0
	}
	ref := d.cell(id).ref()
	return uint64(a.pages.At(ref.page).text[ref.offset])
}
