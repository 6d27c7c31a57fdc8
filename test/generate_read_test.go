package test

import (
	"fmt"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/model"
)

// period names a recent period in any of the ways, or one that is not there.
func (g *generator) period(s *sketch) string {
	if len(s.labels) > 0 && g.chance(60) {
		return pick(g, s.labels...)
	}
	unit, past := pick(g, s.units()...), g.now.AddDate(0, 0, -g.IntN(4))
	year, week := past.ISOWeek()
	label := map[string]string{
		"day": past.Format(time.DateOnly), "week": fmt.Sprintf("%d-w%02d", year, week), "month": past.Format("2006-01"),
		"quarter": fmt.Sprintf("%d-Q%d", year, 1+g.IntN(4)), "year": past.Format("2006"), "season": fmt.Sprint("S", g.IntN(6)), "all": "ALL",
		"round": fmt.Sprint("r", g.IntN(s.round+2)), "every": g.lately(s).UTC().Format("2006-01-02T15:00Z"),
	}[unit]
	if label == "" { // a window
		return pick(g, unit, unit, strings.ToUpper(unit), unit+":-1")
	}
	return pick(g, unit, unit, label, unit+":-1", unit+":-1", fmt.Sprint(unit, ":-", 1+g.IntN(8)))
}

func (s *sketch) groups() []model.Field {
	return s.fieldsWhere(func(f model.Field) bool { return f.Group })
}

// groupField returns a field that is mostly a group, and false if it is better
// to ask for no group.
func (g *generator) groupField(s *sketch) (f model.Field, ok bool) {
	if groups := s.groups(); len(groups) > 0 && g.chance(98) {
		return pick(g, groups...), true
	}
	return pick(g, s.fields...), g.chance(2)
}

func (g *generator) where(f model.Field) string { return " WHERE " + f.Name + " " + g.value(f.Type) }

// view returns the clauses of a read, and a name to look for in that view.
// within is the chance that a group is chosen by WITHIN.
func (g *generator) view(s *sketch, within int) (clauses, name string) {
	clauses = g.maybe(55, "PERIOD "+g.period(s)) + g.maybe(30, "WITHPREVIOUS")
	if f, ok := g.groupField(s); ok && g.chance(50) {
		if g.chance(within) {
			clauses += " WITHIN " + f.Name
		} else {
			clauses += g.where(f)
		}
		if s.has("TEAMS") {
			clauses += pick(g, g.maybe(50, "WITHTEAM"), g.maybe(5, "TEAMS"), g.maybe(5, "TEAM red"))
		}
		return clauses, g.member()
	}
	if !s.has("TEAMS") && g.chance(99) {
		return clauses, g.member()
	}
	if g.chance(30) {
		return clauses + " TEAMS", g.team()
	}
	return clauses + g.maybe(50, "TEAM "+g.team()) + g.maybe(50, "WITHTEAM"), g.member()
}

func (g *generator) read(s *sketch) string {
	if g.chance(8) {
		return g.place(s)
	}
	if f, ok := g.groupField(s); ok && g.chance(10) {
		return fmt.Sprint("LB.GROUPS ", s.key, " ", f.Name, " ", g.count(), g.maybe(40, "AFTER "+g.value(f.Type)), g.maybe(40, "PERIOD "+g.period(s)))
	}
	if g.chance(45) {
		view, name := g.view(s, 60)
		count := fmt.Sprint(" ", g.count())
		return pick(g, "LB.RANK "+s.key+" "+name, "LB.STANDINGS "+s.key+" "+name+count, "LB.AROUND "+s.key+" "+name+count) + view
	}
	view, name := g.view(s, 2)
	among := name + " " + g.someMembers()
	top := fmt.Sprint("LB.TOP ", s.key, " ", g.count(), g.maybe(50, fmt.Sprint("OFFSET ", g.IntN(1+g.IntN(g.members)))), g.maybe(30, "WITHTIES"))
	return pick(g,
		top+view+g.between(s), top+g.between(s)+view, "LB.COUNT "+s.key+view+g.between(s),
		fmt.Sprint("LB.AMONG ", s.key, " ", len(strings.Fields(among)), " ", among, view),
		pick(g, g.listing(s), "LB.INFO "+s.key))
}

func (g *generator) between(s *sketch) string {
	value := func() string { return g.value(g.anyDesign(s).scoreType()) }
	low, high := pick(g, value(), value(), "0", "-inf"), pick(g, value(), value(), "3", pick(g, "inf", "+inf", "-inf"))
	return g.maybe(35, "BETWEEN "+low+" "+high)
}

func (g *generator) place(s *sketch) string {
	line := "LB.PLACE " + s.key
	for _, f := range g.anyDesign(s).fields {
		if f.Writable && g.chance(75) || g.chance(2) {
			line += " SET " + f.Name + " " + g.value(f.Type)
		}
	}
	if f, ok := g.groupField(s); ok && g.chance(40) {
		line += g.where(f)
	} else if s.has("TEAMS") {
		line += g.maybe(40, "TEAM "+g.team())
	}
	return line + g.maybe(40, "PERIOD "+g.period(s))
}

// page takes the next step of the board's walk.
func (g *generator) page(s *sketch) string {
	if s.cursor == "0" {
		s.walkView, _ = g.view(s, 0)
	}
	return fmt.Sprint("LB.PAGE ", s.key, " ", s.cursor, " ", 1+g.IntN(g.members/4), s.walkView)
}

// wholeReads returns reads of every row of the latest periods.
func (g *generator) wholeReads(s *sketch) []string {
	lines := []string{"LB.PERIODS " + s.key, "ZSCAN " + s.key + " 0 COUNT 100000"}
	for _, unit := range s.units() {
		for _, period := range []string{unit, unit + ":-1", unit + ":-2"} {
			top := "LB.TOP " + s.key + " -1 WITHPREVIOUS PERIOD " + period
			if s.has("TEAMS") {
				lines = append(lines, top+" TEAMS", top+" WITHTEAM", top+" TEAM "+g.team())
			} else {
				lines = append(lines, top)
			}
			for _, f := range s.groups() {
				lines = append(lines, "LB.GROUPS "+s.key+" "+f.Name+" -1 PERIOD "+period, top+g.where(f))
			}
		}
	}
	return lines
}
