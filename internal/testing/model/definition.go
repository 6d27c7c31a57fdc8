package model

import (
	"reflect"
	"slices"
	"time"
)

// A definition never changes once it has been parsed.
type definition struct {
	fields   []*field
	terms    []term
	carry    int // how many terms precede CARRY; 0 without it
	ties     string
	ranks    string // "", "SHARED" or "DENSE"
	rankBy   int
	cap      int
	remember int
	kinds    []kind
	zone     string
	retain   int
	teams    int
	qualify  threshold
	leagues  leagueRule

	dayStart, grace time.Duration
	weekStart       time.Weekday
	opens, closes   time.Time // zero where there is none
}

// A term is a field or, if it has a divisor, a ratio.
type term struct {
	field, divisor string
	desc           bool
}

// A threshold is what QUALIFY says. Without QUALIFY it is zero.
type threshold struct {
	field string
	least *value
}

// A leagueRule is what SIZE says. Without SIZE it is zero.
type leagueRule struct {
	field, per string
	size       int
}

// namedBy reports whether any of the first n terms names the field.
func (d *definition) namedBy(n int, f *field) bool {
	return slices.ContainsFunc(d.terms[:n], func(t term) bool { return t.field == f.name || t.divisor == f.name })
}

// teamFields returns the fields of a team's row.
func (d *definition) teamFields() []*field {
	return where(d.fields, func(f *field) bool { return d.namedBy(d.teams, f) })
}

func (d *definition) writable(f *field) bool { return f.formula == nil && f.name != d.leagues.field }

func (d *definition) same(other *definition) bool {
	x, y := *d, *other
	x.qualify.least, y.qualify.least = nil, nil // equal fractions may differ inside
	return reflect.DeepEqual(x, y) && d.qualify.least.equal(other.qualify.least)
}

// find returns the named field, or nil.
func (d *definition) find(name string) *field {
	if i := slices.IndexFunc(d.fields, func(f *field) bool { return f.name == name }); i >= 0 {
		return d.fields[i]
	}
	return nil
}

// hasLike reports whether d has a field with the name and the type of f.
func (d *definition) hasLike(f *field) bool {
	return d.find(f.name) != nil && d.find(f.name).sameType(f)
}

// field refuses a name that no field has.
func (d *definition) field(name string) *field {
	require(d.find(name) != nil)
	return d.find(name)
}

func (d *definition) mention(name string) *field {
	if d.find(name) == nil {
		d.fields = append(d.fields, &field{name: name})
	}
	return d.find(name)
}
