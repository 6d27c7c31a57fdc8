package test

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/testing/model"
)

// anyDesign returns the board's design or, at times, one that a final period may have.
func (g *generator) anyDesign(s *sketch) design {
	return pick(g, s.design, s.design, s.design, s.former)
}

// tiesAreKnown reports whether it is specified where an amended row stands among
// its equals. It is not beside an alias under TIES MEMBER, nor among rows that
// were adopted with different scores.
func (s *sketch) tiesAreKnown() bool { return !s.adopted && (!s.tiedByName || !s.aliased) }

func (g *generator) amend(s *sketch) string {
	line, d := "LB.AMEND "+s.key+" "+g.period(s)+" ", g.anyDesign(s)
	switch {
	case d.has("TEAMS") && g.chance(25) || g.chance(1):
		if g.chance(20) {
			return line + g.team() + " DELETE TEAMS"
		}
		inTerms := d.fieldsWhere(func(f model.Field) bool { return mentions(d.operands("BY")[0], f.Name) })
		f := pick(g, pick(g, inTerms...), pick(g, inTerms...), pick(g, d.fields...))
		edit := pick(g, " SET ", " ADD ", " ADD ", " MAX ", " MIN ") + f.Name + " " + g.value(f.Type)
		line += g.team() + pick(g, edit, edit, edit, edit, edit, " UNSET "+f.Name) + " TEAMS"
	case !s.tiesAreKnown():
		return line + g.member() + pick(g, " DELETE", " DELETE", " DELETE", " HIDE")
	case g.chance(35):
		return line + g.member() + pick(g, " DELETE", " DELETE", " HIDE", " SHOW", " SHOW")
	case len(s.amendments) > 0 && g.chance(12):
		return pick(g, s.amendments[max(0, len(s.amendments)-3):]...)
	default:
		line += g.member() + g.edits(d, d.fields)
	}
	if g.chance(20) {
		line += " " + g.token()
		s.amendments = append(s.amendments, line)
	}
	return line
}

func mentions(clause, field string) bool {
	return slices.Contains(wordPattern.FindAllString(clause, -1), field)
}

var wordPattern = regexp.MustCompile(`\w+`)

// redesign returns a definition for LB.ALTER, which is mostly valid and much like d.
func (g *generator) redesign(d design) design {
	if g.chance(4) {
		next, _ := g.define()
		return next
	}
	for changes := pick(g, 1, 1, 1, 2, 2, 4); changes > 0; {
		if next := g.change(d); next.valid() {
			d, changes = next, changes-1
		} else if g.chance(3) {
			return next
		}
	}
	return d
}

func (g *generator) change(d design) design {
	clauses, f := slices.Clone(d.clauses), pick(g, d.fields...)
	i, j := g.IntN(len(clauses)), g.IntN(len(clauses))
	switch n := g.IntN(100); {
	case n < 15:
		return newDesign(slices.Delete(clauses, i, i+1))
	case n < 20:
		return newDesign(slices.DeleteFunc(clauses, func(clause string) bool { return mentions(clause, f.Name) }))
	case n < 28:
		clauses[i], clauses[j] = clauses[j], clauses[i]
		return newDesign(clauses)
	case n < 60 && !g.plain:
		return g.adding(d, pick(g, additions...).clauses(g, d)...)
	}
	term := "BY " + pick(g, f.Name, f.Name, f.Name, f.Name+"/"+pick(g, d.fields...).Name, "count") + pick(g, " ASC", " DESC")
	retype := "FIELD " + f.Name + " " + pick(g, g.exactType(), "DECIMAL 9", "FLOAT", pick(g, "FLOAT", "TEXT"))
	terms := len(d.operands("BY"))
	return g.adding(d, pick(g,
		term, term, term, retype, retype, retype, pick(g, "FIELD count INT", "FIELD f FLOAT", "FIELD note TEXT"), g.ties(), g.ties(), g.ranks(terms),
		g.cap(), fmt.Sprint("TEAMS ", 1+g.IntN(terms)), fmt.Sprint("TEAMS ", 1+g.IntN(terms)), "CARRY", g.kind(), g.kind(), g.zone(), g.retain(), g.remember()))
}
