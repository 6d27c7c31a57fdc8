package model

import (
	"cmp"
	"strings"
	"time"
)

// parseDefinition also reports whether the command's option, such as ADOPT, is
// among the clauses. It leaves misspellings to the cases.
func parseDefinition(args *words, option string) (d *definition, hasOption bool) {
	d = &definition{ties: "FIRST", remember: 600, zone: "UTC", retain: many, weekStart: time.Monday}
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
		case "COMBINE":
			name, how := args.next(), args.keyword()
			references = append(references, func() {
				require(d.field(name).combine == "" && d.hasWindow())
				d.field(name).combine = how
			})
		default:
			d.parseClause(clause, args)
		}
	}
	d.fillInDefaults()
	for _, resolve := range references {
		resolve()
	}
	for _, f := range d.fields {
		f.combine = cmp.Or(f.combine, f.defaultCombine())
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
	case "DAYSTART":
		d.dayStart = args.timeOfDay()
	case "WEEKSTART":
		d.weekStart = args.weekday()
	case "OPENS":
		d.opens = args.time()
	case "CLOSES":
		d.closes = args.time()
	case "GRACE":
		d.grace = time.Duration(args.intBetween(0, many)) * time.Second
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
