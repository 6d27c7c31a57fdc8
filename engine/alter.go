package engine

import "github.com/tiebreakdb/tiebreak/internal/db/op"

// Alter gives the board a whole new definition, in one step. One that means the same
// changes nothing. The periods that are not final take it: their fields are matched by
// name, and their rows are sorted again. Final periods keep their results, and are read
// with the new fields.
//
// Alter refuses a change that can lose data, such as leaving out a field or a kind of
// period, or a lower Retain or Cap. After any error the board is as it was.
func (b *Board) Alter(def Definition) error { return b.alter(&def, false) }

// ForceAlter is like [Board.Alter], but also makes a change that can lose data.
func (b *Board) ForceAlter(def Definition) error { return b.alter(&def, true) }

func (b *Board) alter(def *Definition, force bool) error {
	built, err := def.build()
	if err != nil {
		return err
	}
	o := op.AlterBoard{Key: b.key, Definition: built, Force: force}
	if err := o.LoadZone(); err != nil {
		return err
	}
	return b.write(&o)
}
