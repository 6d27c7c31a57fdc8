package dict

import (
	"encoding/binary"
	"fmt"
)

// Check returns an error if the hash index, the list of vacant rows or the arena
// does not agree with the rows.
func (d *Dict) Check() error {
	var buf NameBuffer
	rows, longBytes := 0, 0
	for id := range d.IDs {
		rows++
		name := d.Name(id, &buf)
		if found, ok := d.Find(name); !ok || found != id {
			return fmt.Errorf("dict: row %d is not found by its name %q", id, string(name))
		}
		if c := d.cell(id); c.form() == formLong {
			_, size := d.arena.Get().get(c.ref())
			longBytes += size
		}
	}
	if rows != d.Len() {
		return fmt.Errorf("dict: it has %d rows, but counts %d", rows, d.Len())
	}
	id := d.firstVacant
	for range d.vacancies {
		if !d.Vacant(id) {
			return fmt.Errorf("dict: row %d is listed as vacant", id)
		}
		id = binary.LittleEndian.Uint32(d.cell(id)[1:])
	}
	if a := d.arena.Get(); a != nil && a.liveBytes() != longBytes {
		return fmt.Errorf("dict: long names take %d bytes, but their pages count %d", longBytes, a.liveBytes())
	}
	if index := d.index.Get(); index != nil {
		return index.check(rows)
	}
	return nil
}

func (a *arena) liveBytes() (n int) {
	for i := range uint32(a.pages.Len()) {
		n += a.pages.At(i).live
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
