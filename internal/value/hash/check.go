package hash

import "fmt"

// Check returns an error if the Table's index, or a count in it, is wrong.
func (t *Table) Check() error {
	if t.large != nil {
		return t.large.check()
	}
	return t.small.check()
}

func (x *indexed) check() error {
	if x.values.Len() > x.names.Len() {
		return fmt.Errorf("hash: %d names have %d values", x.names.Len(), x.values.Len())
	}
	size := 0
	for id := range uint32(x.values.Len()) {
		size += x.values.At(id).Memory()
	}
	if size != x.valueBytes {
		return fmt.Errorf("hash: its values take %d bytes, but it counts %d", size, x.valueBytes)
	}
	return x.names.Check()
}

func (p *packed) check() error {
	n := 0
	for offset := 0; offset < len(p.data); n++ {
		entry, next := p.decode(offset)
		if first, _ := p.find(entry.Name); first != offset {
			return fmt.Errorf("hash: it has %q twice", entry.Name)
		}
		offset = next
	}
	if n != p.n {
		return fmt.Errorf("hash: it has %d entries, but counts %d", n, p.n)
	}
	return nil
}
