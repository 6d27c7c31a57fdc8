package dict

// IDs yields the ID of every row, in ascending order.
func (d *Dict) IDs(yield func(ID) bool) {
	for id := range d.limit {
		if (d.vacancies == 0 || !d.Vacant(id)) && !yield(id) {
			return
		}
	}
}

// hashes is how many different hashes there are.
const hashes = 1 << 32

// Scan visits about count rows of a scan that starts and ends with cursor 0.
// visit must change nothing.
//
// The cursor is the lowest hash still to be visited. It says nothing of IDs or
// of the index's size, so a scan meets each name that is there throughout
// exactly once, even if it goes on in another Dict: a key's value can be
// rebuilt between two calls, as by ZUNIONSTORE or ADOPT.
func (d *Dict) Scan(cursor uint64, count int, visit func(ID)) (next uint64) {
	index := d.index.Get()
	if index == nil || cursor == 0 && count >= d.Len() {
		// All at once needs no cursor, and is quicker in the order of the rows.
		for id := range d.IDs {
			if cursor == 0 || uint64(d.entry(id).hash) >= cursor {
				visit(id)
			}
		}
		return 0
	}
	for count > 0 && cursor < hashes {
		seg := index.segment(Hash(cursor))
		span := uint64(hashes) >> seg.depth
		end := cursor&^(span-1) + span
		if count < int(seg.used) {
			// A segment is in no order, so take the share of its hashes that is
			// likely to hold count rows.
			end = min(end, cursor+span*uint64(count)/uint64(seg.used))
		}
		for e := range seg.entries() {
			// cursor ≤ hash < end, as one branch that is seldom taken.
			if uint64(e.hash)-cursor < end-cursor {
				visit(e.id)
				count--
			}
		}
		cursor = end
	}
	if cursor >= hashes {
		return 0
	}
	return cursor
}
