package engine

import (
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Computed is a field that the board works out whenever its row changes, and
// that cannot be written. It is an [Int] unless [Definition.Fields] makes it a
// [Decimal] or a [Duration].
type Computed struct {
	Field string
	// Expression has other fields, constants, +, -, *, brackets, min(a,b) and
	// max(a,b), as in "3*won + drawn". It is exact, and an unset field counts as 0.
	Expression string
}

// A Group ranks each row also among the rows that have the same value in a
// field. The field is a [Text] unless [Definition.Fields] makes it an [Int].
type Group struct {
	Field string
	// Size, unless 0, makes the groups leagues of that many rows. The board then
	// fills the field, which is an [Int], with the number of a new row's league.
	Size int `json:",omitzero"`
	// Per, with Size, may name a field in which the rows of a league agree as they join.
	Per string `json:",omitzero"`
}

// A Threshold is the least value that a numeric field must have.
type Threshold struct {
	Field   string
	AtLeast Value
}

func (d *Definition) buildRoles(b *boarddef.Builder) {
	for _, c := range d.Computed {
		b.Let(c.Field, c.Expression)
	}
	for _, g := range d.Groups {
		if g.Size == 0 && g.Per == "" {
			b.Group(g.Field)
		} else {
			b.League(g.Field, int64(g.Size), g.Per)
		}
	}
	for _, field := range d.Profiles {
		b.Profile(field)
	}
	if d.Qualify != (Threshold{}) {
		b.Qualify(d.Qualify.Field, d.Qualify.AtLeast.String())
	}
}

// addRoles adds to d the roles that a board's definition gives its fields.
func (d *Definition) addRoles(stored *boarddef.Definition) {
	for _, f := range stored.Fields {
		if f.Computed() {
			d.Computed = append(d.Computed, Computed{f.Name, f.Let.String()})
		}
		if f.Group {
			d.Groups = append(d.Groups, Group{f.Name, int(f.Size), f.Per})
		}
		if f.Profile {
			d.Profiles = append(d.Profiles, f.Name)
		}
		if f.Name == stored.Qualify.Field {
			d.Qualify = Threshold{f.Name, Value{number: number.Value{Word: stored.Qualify.Least, Type: f.Type}, set: true}}
		}
	}
}
