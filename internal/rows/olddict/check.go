package dict

import "fmt"

// Check returns an error if the hash index or the store of long names does not
// agree with the rows.
func (d *Dict) Check() error {
	nameBytes := 0
	for id := range ID(d.Len()) {
		if found, ok := d.Find(d.Name(id)); !ok || found != id {
			return fmt.Errorf("dict: row %d is not found by its name %q", id, d.Name(id))
		}
		if h := d.head(id); h.size == longName {
			nameBytes += sizeBytes + int(h.ref().size)
		}
	}
	if live := d.names.liveBytes(); live != nameBytes {
		return fmt.Errorf("dict: long names take %d bytes, but their pages count %d", nameBytes, live)
	}
	return d.index.check(d.Len())
}

func (s *nameStore) liveBytes() (n int) {
	for i := range uint32(s.pages.Len()) {
		n += s.pages.At(i).live
	}
	return n
}

func (x *hashIndex) check(rows int) error {
	total := 0
	for seg := range x.segments() {
		used := 0
		for range seg.entries() {
			used++
		}
		if used != int(seg.used) {
			return fmt.Errorf("dict: a segment has %d slots in use, but counts %d", used, seg.used)
		}
		total += used
	}
	if total != rows {
		return fmt.Errorf("dict: %d rows have %d slots", rows, total)
	}
	return nil
}
