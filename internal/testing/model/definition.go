package model

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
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

// parseDefinition also reports whether the command's option, such as ADOPT, is
// among the clauses. It leaves misspellings to the cases.
func parseDefinition(args *words, option string) (d *definition, hasOption bool) {
	d = &definition{ties: "FIRST", remember: 600, zone: "UTC", retain: many}
	var references []func() // the clauses that wait until all fields are known
	for args.more() {
		switch clause := args.keyword(); clause {
		case option:
			hasOption = true
		case "PROFILE":
			name := args.next()
			references = append(references, func() {
				require(!d.field(name).profile)
				d.field(name).profile = true
			})
		case "QUALIFY":
			name, least := args.next(), args.next()
			references = append(references, func() { d.qualify = threshold{name, d.field(name).parse(least)} })
		default:
			d.parseClause(clause, args)
		}
	}
	d.fillInDefaults()
	for _, resolve := range references {
		resolve()
	}
	d.check()
	return d, hasOption
}

func (d *definition) parseClause(clause string, args *words) {
	switch clause {
	case "BY":
		name, divisor, ratio := strings.Cut(args.next(), "/")
		d.mention(name)
		if ratio {
			d.mention(divisor)
		}
		d.terms = append(d.terms, term{name, divisor, args.keyword() == "DESC"})
	case "FIELD":
		d.mention(args.next()).parseType(args)
	case "LET":
		f := d.mention(args.next())
		require(f.formula == nil)
		f.formula = parseFormula(args.next())
		for _, name := range f.formula.fields {
			d.mention(name)
		}
	case "GROUP":
		d.parseGroup(args)
	case "CARRY":
		d.carry = len(d.terms)
		require(d.carry > 0)
	case "TIES":
		d.ties = args.keyword()
	case "RANKS":
		d.ranks, d.rankBy = args.keyword(), args.intBetween(1, many)
	case "CAP":
		d.cap = args.intBetween(1, many)
	case "REMEMBER":
		d.remember = args.intBetween(1, many)
	case "PERIOD":
		d.kinds = append(d.kinds, parseKind(args))
	case "ZONE":
		d.zone = args.next()
	case "RETAIN":
		d.retain = args.intBetween(0, many)
	case "TEAMS":
		d.teams = args.intBetween(1, many)
	default:
		require(false)
	}
}

func (d *definition) parseGroup(args *words) {
	f := d.mention(args.next())
	require(!f.group)
	f.group = true
	if args.take("SIZE") {
		require(d.leagues.size == 0)
		d.leagues = leagueRule{field: f.name, size: args.intBetween(1, many)}
		if args.take("PER") {
			d.leagues.per = args.next()
		}
	}
}

// fillInDefaults makes definitions that mean the same equal.
func (d *definition) fillInDefaults() {
	for _, f := range d.fields {
		if f.group && f.name != d.leagues.field {
			f.holds = cmp.Or(f.holds, "TEXT")
		}
		f.holds = cmp.Or(f.holds, "INT")
	}
	if d.kinds == nil {
		d.kinds = []kind{{unit: "all"}}
	}
}
