package model

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

type definition struct {
	fields   []field
	terms    []term
	carry    int // how many terms precede CARRY; 0 without it
	ties     string
	ranks    string // "", "SHARED" or "DENSE"
	rankBy   int
	cap      int
	remember int
	kinds    []kind
	zone     string
	retain   int // -1 keeps all
	teams    int
}

// A term is a field or, if divisor is not negative, a ratio.
type term struct {
	field, divisor int
	desc           bool
}

func (t term) names(field int) bool { return t.field == field || t.divisor == field }

// namedBy reports whether any of the first n terms names the field.
func (d *definition) namedBy(n, field int) bool {
	return slices.ContainsFunc(d.terms[:n], func(t term) bool { return t.names(field) })
}

func (d *definition) same(other *definition) bool { return reflect.DeepEqual(d, other) }

func (d *definition) find(name string) int {
	return slices.IndexFunc(d.fields, func(f field) bool { return f.name == name })
}

func (d *definition) mention(name string) int {
	if d.find(name) < 0 {
		d.fields = append(d.fields, field{name: name, holds: "INT"})
	}
	return d.find(name)
}

// parseDefinition refuses the clauses that exclude each other, and leaves
// misspellings to the cases.
func parseDefinition(args *words) (d *definition, adopt bool) {
	d = &definition{ties: "FIRST", remember: 600, zone: "UTC", retain: -1}
	for args.more() {
		switch args.keyword() {
		case "BY":
			name, divisor, ratio := strings.Cut(args.next(), "/")
			t := term{field: d.mention(name), divisor: -1, desc: args.keyword() == "DESC"}
			if ratio {
				t.divisor = d.mention(divisor)
			}
			d.terms = append(d.terms, t)
		case "FIELD":
			i := d.mention(args.next())
			if d.fields[i].holds = args.keyword(); d.fields[i].holds == "DECIMAL" {
				d.fields[i].digits = args.int()
			}
		case "CARRY":
			d.carry = len(d.terms)
			require(d.carry > 0)
		case "TIES":
			d.ties = args.keyword()
		case "RANKS":
			d.ranks, d.rankBy = args.keyword(), args.int()
		case "CAP":
			d.cap = args.int()
		case "REMEMBER":
			d.remember = args.int()
		case "PERIOD":
			d.kinds = append(d.kinds, parseKind(args))
		case "ZONE":
			d.zone = args.next()
		case "RETAIN":
			d.retain = args.int()
		case "TEAMS":
			d.teams = args.int()
		case "ADOPT":
			adopt = true
		default:
			require(false)
		}
	}
	if d.kinds == nil {
		d.kinds = []kind{{unit: "all"}}
	}
	d.check()
	return d, adopt
}

func (d *definition) check() {
	require(len(d.terms) > 0 && d.teams <= len(d.terms) && d.rankBy <= cmp.Or(d.carry, len(d.terms)))
	require(min(d.cap, 1)+min(d.carry, 1)+min(d.teams, 1) <= 1)
	for i, t := range d.terms {
		require(!slices.ContainsFunc(d.terms[:i], func(u term) bool { return u.field == t.field && u.divisor == t.divisor }))
		for j, f := range d.fields {
			if t.names(j) {
				require(f.holds != "TEXT" && (f.holds != "FLOAT" || t.divisor < 0 && i >= d.teams))
			}
		}
	}
	if d.carry > 0 {
		require(d.terms[0].divisor < 0 && d.terms[0].desc)
		require(slices.ContainsFunc(d.kinds, func(k kind) bool { return k.unit != "all" }))
	}
}
