package engine

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// A Template is the definition for all the keys that start with a prefix, which may be
// empty. The longest prefix wins. Under a template, a missing key reads as an empty
// board, and the first write creates that board, also through a [SortedSet].
type Template struct {
	Prefix     string
	Definition Definition
}

// SetTemplate sets the template for a prefix, in place of any that the prefix has. Boards
// and sorted sets that exist stay as they are. A DB has at most 1,024 templates.
func (db *DB) SetTemplate(prefix string, def Definition) error {
	return db.setTemplate(prefix, &def, false)
}

// AdoptTemplate is like [DB.SetTemplate], but also turns the sorted sets under the
// template into boards, as [DB.AdoptBoard] does. If one does not fit, nothing changes.
func (db *DB) AdoptTemplate(prefix string, def Definition) error {
	return db.setTemplate(prefix, &def, true)
}

func (db *DB) setTemplate(prefix string, def *Definition, adopt bool) error {
	o, err := def.operation(prefix, adopt)
	if err != nil {
		return err
	}
	return db.write((*op.SetTemplate)(o))
}

// DeleteTemplate deletes the template for a prefix, and reports whether there was one.
// Its boards stay.
func (db *DB) DeleteTemplate(prefix string) (bool, error) {
	o := op.DeleteTemplate{Prefix: borrow(prefix)}
	err := db.write(&o)
	return o.Deleted, err
}

// Templates lists the templates in the order of their prefixes.
func (db *DB) Templates() (templates []Template, err error) {
	err = db.core().ReadKeys(space, func(sp *state.Space) error {
		for _, t := range sp.Templates() {
			templates = append(templates, Template{t.Prefix, definitionOf(t.Definition)})
		}
		return nil
	})
	return templates, err
}
