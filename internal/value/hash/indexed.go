package hash

import (
	"bytes"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// An indexed table has a row for each name. A value's bytes are never changed
// in place, so a clone can share them.
type indexed struct {
	names dict.Dict
	// values[id] belongs to row id. Rows beyond its end have empty values,
	// so a set pays nothing for it.
	values     paged.Array[paged.Slice[byte]]
	valueBytes int
	epochs     *paged.Epochs
}

func newIndexed() *indexed {
	epochs := new(paged.Epochs)
	return &indexed{names: dict.New(epochs, 0), values: paged.New[paged.Slice[byte]](epochs, 1), epochs: epochs}
}

func (x *indexed) clone() *indexed {
	epochs := new(paged.Epochs)
	return &indexed{x.names.Clone(epochs), x.values.Clone(epochs), x.valueBytes, epochs}
}

func (x *indexed) value(id dict.ID) []byte {
	if int(id) >= x.values.Len() {
		return nil
	}
	return x.values.At(id).Items
}

// setValue takes value as its own.
func (x *indexed) setValue(id dict.ID, value []byte) {
	old := x.value(id)
	if len(old) == 0 && len(value) == 0 {
		return
	}
	for int(id) >= x.values.Len() {
		x.values.Push()
	}
	x.values.Edit(id).Replace(x.epochs, value)
	x.valueBytes += cap(value) - cap(old)
}

func (x *indexed) entry(id dict.ID) Entry { return Entry{x.names.Name(id, nil), x.value(id)} }

func (x *indexed) get(name []byte) ([]byte, bool) {
	id, ok := x.names.Find(name)
	if !ok {
		return nil, false
	}
	return x.value(id), true
}

func (x *indexed) put(name, value []byte) (added bool) {
	id, added := x.names.Ensure(name)
	x.setValue(id, bytes.Clone(value))
	return added
}

func (x *indexed) remove(name []byte) bool {
	id, ok := x.names.Find(name)
	if !ok {
		return false
	}
	x.setValue(id, nil)
	if x.values.Len() == x.names.Len() {
		x.values.Remove(id) // moves the last value, as names moves the last row
	}
	x.names.Remove(id)
	return true
}

func (x *indexed) memory() int {
	return int(unsafe.Sizeof(*x)) + x.names.Memory() + x.values.Memory() + x.valueBytes
}
