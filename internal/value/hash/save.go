package hash

import (
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Save writes whether the table is large, the number of entries, and then each
// name and value. The form is kept because it decides the order in which
// entries stand after later removals, on which replicas must agree.
func (t *Table) Save(e *wire.Encoder) {
	e.Bool(t.large != nil)
	e.Len(t.Len())
	for entry := range t.All {
		if e.Err() != nil {
			return
		}
		e.Bytes(entry.Name)
		e.Bytes(entry.Value)
	}
}

// Load reads a Hash that Save wrote.
func Load(d *wire.Decoder) *Hash { return &Hash{load(d)} }

// LoadSet reads a Set that Save wrote.
func LoadSet(d *wire.Decoder) *Set { return &Set{load(d)} }

func load(d *wire.Decoder) Table {
	var t Table
	if d.Bool() {
		t.grow()
	}
	var name []byte
	d.Each(func() {
		name = append(name[:0], d.Bytes()...) // reading the value may overwrite it
		if !t.Put(name, d.Bytes()) {
			d.Fail("a hash or set has a name twice")
		}
	})
	if t.Len() == 0 {
		d.Fail("a hash or set is empty")
	}
	return t
}
