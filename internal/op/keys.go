package op

import (
	"github.com/tiebreakdb/tiebreak/internal/state"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Delete deletes keys.
type Delete struct {
	Keys [][]byte

	Deleted int
}

// Kind implements Op.
func (*Delete) Kind() Kind { return KindDelete }

// Code implements Op.
func (o *Delete) Code(c *wire.Codec) { codeNames(c, &o.Keys) }

// Apply implements Op.
func (o *Delete) Apply(space *state.Space) error {
	o.Deleted = 0
	for _, name := range o.Keys {
		if key := space.Find(name); key.Delete() {
			o.Deleted++
		}
	}
	return nil
}
