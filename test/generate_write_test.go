package test

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/testing/model"
)

// write returns an LB.WRITE, an LB.MWRITE or a retry.
func (g *generator) write(s *sketch) string {
	if len(s.retries) > 0 && g.chance(8) {
		return g.retry(s)
	}
	if g.chance(12) {
		token := g.maybe(30, g.token())
		return s.noting(token, "LB.MWRITE"+token+g.rows(s))
	}
	token := g.maybe(12, g.token())
	return s.noting(token, "LB.WRITE "+g.row(s, g.member())+token)
}

// burst returns a pipeline of commands about single rows, which are prefetched together.
func (g *generator) burst(s *sketch) (lines []string) {
	for range 1 + g.IntN(5) {
		lines = append(lines, pick(g, g.write, g.write, g.amend, g.manage, g.read, g.sortedSet)(s))
	}
	return lines
}

func (g *generator) token() string { return "ID t" + strconv.Itoa(g.IntN(80)) }

// noting keeps a write that has a token for a retry.
func (s *sketch) noting(token, line string) string {
	if token != "" {
		s.retries = append(s.retries, line)
	}
	return line
}

// retry repeats a recent write, or at times asks for a little more with its token.
func (g *generator) retry(s *sketch) string {
	line := pick(g, s.retries[max(0, len(s.retries)-5):]...)
	for _, clause := range []string{g.maybe(5, "WITHPERIODS"), g.maybe(5, "WITHPASSED 7")} {
		if clause != "" && !strings.Contains(line, strings.Fields(clause)[0]) {
			line += clause
		}
	}
	return line
}

// rows returns the rows of an LB.MWRITE, the first of them on s.
func (g *generator) rows(s *sketch) string {
	rows := " ROW " + g.row(s, g.member())
	for g.chance(65) {
		rows += " ROW " + g.row(pick(g, g.boards...), g.member())
	}
	return rows + g.maybe(2, "ROW nowhere m0 SET a 1")
}

// row returns the arguments of an LB.WRITE, without a token.
func (g *generator) row(s *sketch, member string) string {
	fields, conditions := s.fields, 25
	if profiles := s.fieldsWhere(func(f model.Field) bool { return f.Profile }); len(profiles) > 0 && g.chance(15) {
		fields, conditions = profiles, 3
	}
	guard := pick(g, s.fields...)
	return s.key + " " + member + g.edits(s.design, fields) +
		g.maybe(conditions, "IF "+pick(g, "BETTER", "BETTER", "NEW", "EXISTS")) +
		g.maybe(5, "EXPECT "+guard.Name+" "+pick(g, blank(guard), g.value(guard.Type))) +
		g.maybe(conditions, "AT "+g.spell(g.lately(s))) +
		g.maybe(40, "WITHROW") +
		g.maybe(20, fmt.Sprint("WITHPASSED ", pick(g, 1, 2, 3, 1000, 1000, g.IntN(1050)))) +
		g.maybe(max(3, 200/g.members), "WITHPERIODS")
}

// blank returns what an unset field counts as for EXPECT.
func blank(f model.Field) string {
	if f.Type == "TEXT" {
		return `""`
	}
	return "0"
}

// edits changes some of the fields, mostly in ways that they take.
func (g *generator) edits(d design, fields []model.Field) (clauses string) {
	wanted := 1 + g.IntN(len(fields))
	for _, i := range g.Perm(len(fields)) {
		f, verb := fields[i], pick(g, "SET", "SET", "ADD", "ADD", "MAX", "MIN")
		if wanted == 0 || !f.Writable && g.chance(99) {
			continue
		}
		if (f.Type == "TEXT" || f.Profile || d.has("CAP") && verb == "ADD") && g.chance(99) {
			verb = "SET"
		}
		if g.chance(8) {
			clauses += " UNSET " + f.Name
		} else {
			clauses += " " + verb + " " + f.Name + " " + g.value(f.Type)
		}
		wanted--
	}
	return clauses
}

// manage returns a write other than of values.
func (g *generator) manage(s *sketch) string {
	switch {
	case s.has("TEAMS") && g.chance(50) || g.chance(1):
		if g.chance(20) {
			return "LB.LEAVE " + s.key + " " + g.someMembers()
		}
		return "LB.JOIN " + s.key + " " + g.team() + " " + g.someMembers()
	case g.chance(15):
		return g.erase(g.member())
	case g.chance(3):
		return "LB.WRITE " + g.row(s, "PERIOD")
	case g.chance(8):
		return "LB.DEL " + s.key + g.maybe(85, g.someMembers()) + pick(g, " PERIOD ", " PERIOD ", " period ") + g.period(s) + g.maybe(10, g.member())
	}
	return pick(g, "LB.DEL ", "LB.HIDE ", "LB.SHOW ", "LB.SHOW ") + s.key + " " + g.someMembers()
}

func (g *generator) erase(member string) string {
	alias := pick(g, g.member(), "gone-"+strconv.Itoa(g.IntN(1000)))
	prefix := pick(g, "board0", "board1", "board", "oard", "board00")
	if !g.noAliases && g.chance(60) {
		member += " AS " + alias
		for _, s := range g.boards {
			s.aliased = true
		}
	}
	return "LB.ERASE " + member + g.maybe(30, "PREFIX "+prefix)
}
