package test

import (
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/model"
)

// A design is a board's definition as the generator sees it.
type design struct {
	clauses []string
	fields  []model.Field // nil if the definition is refused
}

func newDesign(clauses []string) design {
	d := design{clauses: clauses}
	d.fields = model.Fields(words(d.String()))
	return d
}

// words splits a line as a case does, so a word in quotes may be empty or have spaces.
func words(line string) []string {
	list, err := casetest.Split(line)
	if err != nil {
		panic(err)
	}
	return list
}

func (d design) String() string { return strings.Join(d.clauses, " ") }

func (d design) valid() bool { return d.fields != nil }

func startsWith(clause, start string) bool {
	rest, found := strings.CutPrefix(clause, start)
	return found && (rest == "" || rest[0] == ' ')
}

// operands returns the rest of each clause that starts with these words.
func (d design) operands(start string) (rests []string) {
	for _, clause := range d.clauses {
		if startsWith(clause, start) {
			rests = append(rests, strings.TrimSpace(clause[len(start):]))
		}
	}
	return rests
}

func (d design) has(start string) bool { return d.operands(start) != nil }

// units returns the names of the kinds of period.
func (d design) units() (names []string) {
	for _, kind := range d.operands("PERIOD") {
		names = append(names, strings.Fields(strings.Replace(kind, "last ", "last", 1))[0])
	}
	if names == nil {
		return []string{"all"}
	}
	return names
}

func (d design) fieldsWhere(test func(model.Field) bool) []model.Field {
	return slices.DeleteFunc(slices.Clone(d.fields), func(f model.Field) bool { return !test(f) })
}

// scoreType returns the type of the first term, or INT for a ratio.
func (d design) scoreType() string {
	for _, f := range d.fields {
		if startsWith(d.operands("BY")[0], f.Name) {
			return f.Type
		}
	}
	return "INT"
}

// subject returns the words at the start of a clause that no other clause of a
// definition may start with.
func subject(clause string) string {
	parts := strings.Fields(clause)
	if startsWith(clause, "PERIOD last") {
		return "PERIOD last " + parts[2]
	}
	if slices.Contains([]string{"BY", "FIELD", "LET", "GROUP", "PROFILE", "PERIOD", "COMBINE"}, parts[0]) {
		return parts[0] + " " + parts[1]
	}
	return parts[0]
}

// adding returns d with more clauses. Each takes the place of the one with the
// same subject, or else any place.
func (g *generator) adding(d design, clauses ...string) design {
	list := slices.Clone(d.clauses)
	for _, clause := range clauses {
		if i := slices.IndexFunc(list, func(old string) bool { return startsWith(old, subject(clause)) }); i >= 0 {
			list[i] = clause
		} else {
			list = slices.Insert(list, g.IntN(len(list)+1), clause)
		}
	}
	return newDesign(list)
}
