package board

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A projection shows the rows of a final period with the fields that the board has at
// present. A value keeps the type that it has in the period.
type projection struct {
	own, present *rowSchema
	sources      []int // for each present field, the period's own with its name, or -1
	row          Row
}

// sameNames reports whether rows of two schemas list the same fields.
func (s *rowSchema) sameNames(other *rowSchema) bool {
	return s == other || slices.EqualFunc(s.fields, other.fields, func(a, b boarddef.Field) bool { return a.Name == b.Name })
}

func newProjection(own, present *rowSchema) *projection {
	p := &projection{own: own, present: present, sources: own.matching(present)}
	fields := slices.Clone(present.fields)
	for i, source := range p.sources {
		if source >= 0 {
			fields[i] = own.fields[source]
		}
	}
	p.row = Row{schema: schemaOfFields(fields), words: make([]int64, len(fields)), texts: make([][]byte, len(fields))}
	return p
}

// project makes v show its rows with the fields of a schema, which is the board's.
func (v *View) project(present *rowSchema) {
	v.projects = !v.schema.sameNames(present)
	if p := v.projection; v.projects && (p == nil || p.own != v.schema || p.present != present) {
		v.projection = newProjection(v.schema, present)
	}
}

// project gives r the fields of a schema, which is the board's.
func (r *Row) project(present *rowSchema) {
	if !r.schema.sameNames(present) {
		*r = *newProjection(r.schema, present).of(r)
	}
}

// shown returns v.row as a read shows it.
func (v *View) shown() *Row {
	if v.projects {
		return v.projection.of(&v.row)
	}
	return &v.row
}

func (p *projection) of(own *Row) *Row {
	row := &p.row
	row.Rank, row.Member, row.Team, row.Previous = own.Rank, own.Member, own.Team, own.Previous
	for i, source := range p.sources {
		row.words[i] = number.Unset
		if source < 0 {
			continue
		}
		row.words[i] = own.words[source]
		if p.own.fields[source].Type == number.Text {
			row.texts[i] = own.texts[source]
		}
	}
	return row
}
