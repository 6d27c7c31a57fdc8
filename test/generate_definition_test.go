package test

import (
	"fmt"
	"slices"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/model"
)

// An addition makes up the clauses of a feature, which need not suit the design.
type addition struct {
	percent int // of the boards that it suits get it
	clauses func(g *generator, d design) []string
}

var additions = []addition{
	{50, (*generator).let},
	{30, (*generator).let},
	{45, (*generator).group},
	{30, (*generator).group},
	{40, (*generator).league},
	{45, (*generator).profile},
	{30, (*generator).profile},
	{35, (*generator).qualify},
	{35, (*generator).dayStart},
	{35, (*generator).weekStart},
	{20, (*generator).every},
	{25, (*generator).round},
	{20, (*generator).opens},
	{25, (*generator).closes},
	{70, (*generator).grace},
	{55, (*generator).window},
	{25, (*generator).window},
	{80, (*generator).combine},
}

// define makes up a definition. On its way it meets others that are refused.
func (g *generator) define() (d design, refused []design) {
	for d = g.basics(); !d.valid(); d = g.basics() {
		refused = append(refused, d)
	}
	if g.plain {
		return d, refused
	}
	for _, i := range g.Perm(len(additions)) {
		a := additions[i]
		if next := g.adding(d, a.clauses(g, d)...); !next.valid() {
			refused = append(refused, next)
		} else if g.chance(a.percent) {
			d = next
		}
	}
	return d, refused
}

func (g *generator) basics() design {
	extra := pick(g, "", "", "", "CAP", "CARRY", "CARRY", "TEAMS", "TEAMS")
	clauses := []string{
		"FIELD a " + g.exactType(), "FIELD id " + g.exactType(), "FIELD count " + g.exactType(), "FIELD f FLOAT", "FIELD note TEXT",
	}[:2+g.IntN(4)]
	terms := g.terms(len(clauses), extra)
	rankable := len(terms)
	switch n := 1 + g.IntN(len(terms)); extra {
	case "CAP":
		clauses = append(clauses, g.cap())
	case "TEAMS":
		clauses = append(clauses, fmt.Sprint("TEAMS ", n))
	case "CARRY":
		terms, rankable = slices.Insert(terms, n, "CARRY"), n
	}
	if extra == "CARRY" || g.chance(75) {
		clauses = append(clauses, g.periods()...)
	}
	clauses = slices.Concat(clauses, g.some(70, g.ties()), g.some(60, g.ranks(rankable)), g.some(50, g.remember()))
	g.Shuffle(len(clauses), func(i, j int) { clauses[i], clauses[j] = clauses[j], clauses[i] })
	return newDesign(slices.Insert(clauses, g.IntN(len(clauses)+1), terms...))
}

// some returns the clause, or none.
func (g *generator) some(percent int, clause string) []string {
	if g.chance(percent) {
		return []string{clause}
	}
	return nil
}

func (g *generator) exactType() string {
	if g.chance(25) {
		return pick(g, "DURATION 0", "DURATION 2")
	}
	return pick(g, "INT", "INT", "DECIMAL 2", "DECIMAL 9")
}

func (g *generator) cap() string      { return fmt.Sprint("CAP ", 1+g.IntN(g.members*2/3)) }
func (g *generator) ties() string     { return "TIES " + pick(g, "FIRST", "LAST", "MEMBER") }
func (g *generator) remember() string { return "REMEMBER " + pick(g, "1", "90000", "9000000") }
func (g *generator) retain() string   { return fmt.Sprint("RETAIN ", g.IntN(4)) }

func (g *generator) ranks(terms int) string {
	return fmt.Sprint("RANKS ", pick(g, "SHARED ", "DENSE "), 1+g.IntN(terms))
}

func (g *generator) zone() string {
	if g.now.Year() == 2011 {
		return "ZONE Pacific/Apia" // which skips 30 December
	}
	return "ZONE " + pick(g, "Asia/Shanghai", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe")
}

// terms draws on the first few of the fields that basics declares.
func (g *generator) terms(fields int, extra string) (terms []string) {
	candidates := []string{"a", "id", "a/id", "id/a"}
	if fields > 2 {
		candidates = append(candidates, "count", "id/count")
	}
	if fields > 3 && extra != "TEAMS" {
		candidates = append(candidates, "f", "f")
	}
	g.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	if extra == "CARRY" || g.chance(30) {
		candidates[0] = "a"
	}
	for i, name := range candidates[:pick(g, 1, 1, 2, 2, 3, 4)] {
		direction := pick(g, "ASC", "DESC")
		if extra == "CARRY" && i == 0 {
			direction = "DESC"
		}
		if !slices.Contains(candidates[:i], name) {
			terms = append(terms, "BY "+name+" "+direction)
		}
	}
	return terms
}

func (g *generator) periods() (clauses []string) {
	for range pick(g, 1, 1, 2, 3) {
		if kind := g.kind(); !(design{clauses: clauses}).has(subject(kind)) {
			clauses = append(clauses, kind)
		}
	}
	return slices.Concat(clauses, g.some(50, g.zone()), g.some(40, g.retain()))
}

func (g *generator) kind() string {
	season := fmt.Sprint("season ", g.now.AddDate(0, 0, g.IntN(20)-15).Format(time.DateOnly), " ", 1+g.IntN(9))
	return "PERIOD " + pick(g, "day", "day", "day", "week", "week", "month", "quarter", "year", season, "all")
}

// usually returns one of some names or, now and then, that of any field or of none.
func (g *generator) usually(d design, names ...string) string {
	if len(names) == 0 || g.chance(15) {
		return pick(g, pick(g, d.fields...).Name, pick(g, d.fields...).Name, "stray")
	}
	return pick(g, names...)
}

func (g *generator) let(d design) []string {
	name := g.usually(d, "points", "max")
	expression := pick(g, g.expression(d, 1), g.expression(d, 2), g.expression(d, 3))
	if g.chance(5) {
		expression = pick(g, "3", "a+", "(a", "a id", "+a", ".5*a", "1e3*a", "a/id", "min(a)", "max(a,id,1)", "abs(a)", `a+ `+expression+`)`)
	}
	clauses := []string{fmt.Sprintf("LET %s %q", name, expression)}
	// Most expressions need more digits than an INT has.
	for _, holds := range []string{g.exactType(), "DECIMAL 2", "DECIMAL 9"} {
		if !g.adding(d, clauses...).valid() && g.chance(90) {
			clauses = append(clauses[:1], "FIELD "+name+" "+holds)
		}
	}
	return append(clauses, g.some(75, "BY "+pick(g, name, name, name, name+"/id", "a/"+name)+pick(g, " ASC", " DESC"))...)
}

func (g *generator) expression(d design, depth int) string {
	if depth == 0 {
		return g.usually(d, "a", "id", "a", "id", "min", "1", "3", "0.5", "2.50")
	}
	left, right, space := g.expression(d, depth-1), g.expression(d, g.IntN(depth)), pick(g, "", " ")
	return pick(g,
		left+space+"+"+space+right, left+space+"-"+space+right, "2*"+left+"-"+right, left+"*"+right, "-"+left,
		"("+left+"-"+right+")*2", pick(g, "min", "max", "MAX")+space+"("+left+","+space+right+")")
}

func (g *generator) group(d design) []string {
	name := g.usually(d, "land", "land", "tier")
	if name == "tier" {
		return []string{"GROUP tier", "FIELD tier " + pick(g, "INT", "INT", g.exactType())}
	}
	return []string{"GROUP " + name}
}

func (g *generator) league(d design) []string {
	size := pick(g, 1, 2, 2, 3, 3, g.members/4, g.members/4, 0)
	clause := fmt.Sprint("GROUP ", g.usually(d, "league"), " SIZE ", size)
	return pick(g,
		[]string{clause},
		[]string{clause + " PER tier", "FIELD tier INT"},
		[]string{clause + " PER land", "FIELD land TEXT"},
		[]string{clause + " PER " + g.usually(d)})
}

func (g *generator) profile(d design) []string {
	var groups []string
	for _, f := range d.fieldsWhere(func(f model.Field) bool { return f.Group }) {
		groups = append(groups, f.Name)
	}
	return pick(g,
		[]string{"PROFILE note", "FIELD note TEXT"},
		[]string{"PROFILE tier", "FIELD tier INT"},
		[]string{"PROFILE land", "FIELD land TEXT"},
		[]string{"PROFILE " + g.usually(d, groups...)})
}

func (g *generator) qualify(d design) []string {
	f := pick(g, d.fields...)
	return []string{"QUALIFY " + g.usually(d, f.Name) + " " + pick(g, "0", "1", g.value(f.Type))}
}
