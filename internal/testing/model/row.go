package model

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

type row struct {
	name     string
	values   values
	terms    []*big.Rat // follow from values
	reached  int        // the write by which it reached these terms
	previous int        // its final position in the period before, or 0
	tieName  string     // its name when its period became final
	hidden   bool       // in a final period
	team     string     // its team when its period closed
}

// where returns a new slice of the items that pass a test.
func where[T any](items []T, test func(T) bool) []T {
	passed := make([]T, 0, len(items))
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

func position(rows []row, name string) int {
	return slices.IndexFunc(rows, func(r row) bool { return r.name == name })
}

func find(rows []row, name string) (r row, found bool) {
	if i := position(rows, name); i >= 0 {
		return rows[i], true
	}
	return row{}, false
}

func has(rows []row, name string) bool { return position(rows, name) >= 0 }

func without(rows []row, name string) []row {
	return where(rows, func(r row) bool { return r.name != name })
}

// replacing returns a new slice in which r is the row of that name.
func replacing(rows []row, r row) []row { return append(without(rows, r.name), r) }

// part returns at most count items, after the first skip.
func part[T any](items []T, skip, count int) []T {
	items = items[min(skip, len(items)):]
	return items[:min(count, len(items))]
}

// holding returns r with other values.
func (d *definition) holding(r row, v values) row {
	r.values, r.terms = v, nil
	for _, t := range d.terms {
		r.terms = append(r.terms, t.of(v))
	}
	return r
}

// computed returns v with its computed fields worked out.
func (d *definition) computed(v values) values {
	for _, f := range d.fields {
		if f.formula != nil {
			v = v.with(f.name, f.fit(f.formula.of(v)))
		}
	}
	return v
}

func (d *definition) qualifies(r row) bool {
	v := r.values[d.qualify.field]
	return d.qualify.field == "" || v != nil && v.compare(d.qualify.least) >= 0
}

// of returns the term's value, or nil while it is unset.
func (t term) of(v values) *big.Rat {
	switch {
	case v[t.field] == nil:
		return nil
	case t.divisor == "":
		return v[t.field].number
	case orZero(v[t.divisor]).Sign() <= 0:
		return nil
	}
	return new(big.Rat).Quo(v[t.field].number, v[t.divisor].number)
}

// compare is negative if the term puts a ahead of b.
func (t term) compare(a, b *big.Rat) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case t.desc:
		a, b = b, a
	}
	if a.Denom().Cmp(b.Denom()) == 0 { // Cmp would multiply, which is most of a test's time.
		return a.Num().Cmp(b.Num())
	}
	return a.Cmp(b)
}

// compareTerms is negative if the terms from one up to another put x ahead.
func (d *definition) compareTerms(x, y row, from, to int) int {
	for i := from; i < to; i++ {
		if c := d.terms[i].compare(x.terms[i], y.terms[i]); c != 0 {
			return c
		}
	}
	return 0
}

// order returns the whole order of rows by their first n terms.
func (d *definition) order(n int) func(x, y row) int {
	return func(x, y row) int {
		// Less one, "no position" wraps round to come last.
		c := cmp.Or(d.compareTerms(x, y, 0, d.carry), cmp.Compare(uint(x.previous-1), uint(y.previous-1)), d.compareTerms(x, y, d.carry, n))
		switch {
		case c != 0:
			return c
		case d.ties == "FIRST":
			return x.reached - y.reached
		case d.ties == "LAST":
			return y.reached - x.reached
		}
		return strings.Compare(x.tieName, y.tieName)
	}
}
