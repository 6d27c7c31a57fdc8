package boarddef

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// This file has the clause ZSET, by which a board passes for a Redis sorted set.

// ZSet makes the board pass for a sorted set.
func (b *Builder) ZSet() { b.def.ZSet = true }

// defaultType returns the type that a field has if no FIELD clause names it.
func (d *Definition) defaultType(field int) number.Type {
	if d.ZSet && len(d.Terms) > 0 && field == d.Terms[0].Field {
		return number.Float
	}
	return number.Int
}

// applyScoreType makes the score of a ZSET board a FLOAT, unless it has been declared.
func (b *Builder) applyScoreType() {
	for i := range b.def.Fields {
		if !b.declared[i] && b.def.defaultType(i) == number.Float {
			b.def.Fields[i].Type = number.Float
		}
	}
}

// OnlyAllTime reports whether "all" is d's only kind of period.
func (d *Definition) OnlyAllTime() bool { return slices.Equal(d.Periods, allTime) }

// AdoptsAnySet reports whether a board takes every member and every score that a
// sorted set can have.
func (d *Definition) AdoptsAnySet() bool { return d.Fields[d.Terms[0].Field].Infinite }

func (d *Definition) checkZSet() error {
	if !d.ZSet {
		return nil
	}
	if d.Terms[0].Divisor >= 0 {
		return fault.Invalid("ZSET needs a first term that is a plain field, not the ratio " + d.TermName(d.Terms[0]))
	}
	anyField := func(test func(*Field) bool) bool { return d.FieldsWhere(test) != nil }
	for _, excluded := range []struct {
		clause string
		given  bool
	}{
		{"a PERIOD other than all", !d.OnlyAllTime()},
		{"TEAMS", d.Teams > 0},
		{"LET", anyField((*Field).Computed)},
		{"QUALIFY", d.Qualify.Field != ""},
		{"PROFILE", anyField(func(f *Field) bool { return f.Profile })},
		{"GROUP", anyField(func(f *Field) bool { return f.Group })},
		{"OPENS", d.Opens != period.Always},
		{"CLOSES", d.Closes != period.Never},
		{"CAP", d.Cap > 0},
	} {
		if excluded.given {
			return fault.Invalid("ZSET and " + excluded.clause + " exclude each other")
		}
	}
	return nil
}
