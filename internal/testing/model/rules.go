package model

import (
	"cmp"
	"slices"
	"time"
)

// check refuses a definition whose clauses do not go together.
func (d *definition) check() {
	require(len(d.terms) > 0 && d.teams <= len(d.terms) && d.rankBy <= cmp.Or(d.carry, len(d.terms)))
	require(min(d.cap, 1)+min(d.carry, 1)+min(d.teams, 1) <= 1)
	d.checkTerms()
	d.checkKinds()
	for _, f := range d.fields {
		d.checkField(f)
	}
	require(len(where(d.fields, func(f *field) bool { return f.group })) <= 8)
	if d.qualify.field != "" {
		f := d.field(d.qualify.field)
		require(f.holds != "TEXT" && !f.profile)
	}
	if d.leagues.size > 0 {
		require(d.field(d.leagues.field).whole() && d.cap == 0 && d.carry == 0)
	}
	if d.leagues.per != "" {
		f := d.field(d.leagues.per)
		require((f.holds == "TEXT" || f.whole()) && d.writable(f))
	}
}

func (d *definition) checkTerms() {
	for i, t := range d.terms {
		require(!slices.ContainsFunc(d.terms[:i], func(u term) bool { return u.field == t.field && u.divisor == t.divisor }))
		require(d.field(t.field).holds != "TEXT")
		if t.divisor != "" {
			require(d.field(t.field).exact() && d.field(t.divisor).exact())
		}
	}
	for _, f := range d.teamFields() {
		require(f.exact())
	}
	if d.carry > 0 {
		require(d.terms[0].divisor == "" && d.terms[0].desc)
	}
}

func (d *definition) checkKinds() {
	for i, k := range d.kinds {
		require(!slices.ContainsFunc(d.kinds[:i], func(other kind) bool { return other.name() == k.name() }))
		if k.rolling() {
			require(k.base != "all" && slices.ContainsFunc(d.kinds, func(base kind) bool { return !base.rolling() && base.unit == k.base }))
			require(d.retain >= k.n-1 && d.carry == 0 && d.cap == 0 && d.leagues.size == 0)
		}
	}
	if d.carry > 0 {
		require(d.grace == 0 && slices.ContainsFunc(d.kinds, func(k kind) bool { return k.unit != "all" }))
	}
	require(!d.hasKind("every") || d.opens.Equal(d.opens.Truncate(time.Minute)))
	require(!reached(d.closes, d.opens))
}

func (d *definition) checkField(f *field) {
	if f.group || f.profile {
		require(!d.namedBy(len(d.terms), f) && f.formula == nil)
	}
	if f.group {
		require(f.holds == "TEXT" || f.whole())
	}
	if f.profile {
		require(d.writable(f))
	}
	if f.combine != f.defaultCombine() {
		require(!f.profile && f.formula == nil && !f.group && f.holds != "TEXT")
		require(slices.Contains([]string{"MAX", "MIN", "LAST"}, f.combine))
	}
	if f.formula != nil {
		for _, name := range f.formula.fields {
			operand := d.field(name)
			require(operand.exact() && operand.formula == nil && !operand.group && !operand.profile)
		}
		require(f.exact() && f.digits >= f.formula.root.digits(d) && d.carry == 0)
	}
}
