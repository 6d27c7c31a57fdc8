// Package board holds the rules of a board: what a write does, how periods end,
// and what each view shows. The Go API and the server both go through it, so
// they cannot disagree. Package boarddef has the definition.
//
// Time is an argument, and a method that returns an error has changed nothing.
package board

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// The longest names, in bytes.
const (
	MaxName  = 4 << 10 // of a member or a team
	MaxToken = 128
)

// A Board is one row for each member in each period, ranked.
type Board struct {
	def            *boarddef.Definition
	members, teams *schema // teams is nil on a board without
	zone           *period.Zone
	epochs         *paged.Epochs

	series   []series // one for each kind of period
	arrivals int64    // writes so far

	marks      dict.Dict // the members that are hidden or have a team
	hidden     int
	teamNames  dict.Dict // a team's number is its ID; none is ever removed
	remembered *table.Table

	scratch *scratch // for writes, which run one at a time
}

// A schema is what the rows of members, or of teams, consist of.
type schema struct {
	*table.Layout
	fields    []boarddef.Field
	source    []int // for each field, its index in the Definition
	ranks     boarddef.Ranks
	rankTerms int
	allInts   bool
}

// newSchema returns the schema of rows that have the given fields of d, ranked
// by the given terms.
func newSchema(d *boarddef.Definition, source []int, terms []boarddef.Term, shape table.Shape) *schema {
	s := &schema{source: source, ranks: d.Ranks, rankTerms: min(int(d.RankTerms), len(terms))}
	for i, field := range source {
		s.fields = append(s.fields, d.Fields[field])
		if d.Fields[field].Type == number.Text {
			shape.Texts = append(shape.Texts, i)
		}
	}
	s.allInts = !slices.ContainsFunc(s.fields, func(f boarddef.Field) bool { return f.Type != number.Int })
	for _, t := range terms {
		term := sortkey.Term{Word: slices.Index(source, t.Field), Desc: t.Desc}
		if t.Divisor >= 0 {
			term.Kind, term.Divisor = sortkey.Ratio, slices.Index(source, t.Divisor)
		} else if d.Fields[t.Field].Type == number.Float {
			term.Kind = sortkey.Float
		}
		shape.Terms = append(shape.Terms, term)
	}
	shape.Fields, shape.Ties = len(source), d.Ties
	if d.Ranks == boarddef.RanksDense {
		shape.Dense = s.rankTerms
	}
	s.Layout = table.NewLayout(shape)
	return s
}

// New returns an empty board whose first periods are those that hold now.
func New(d *boarddef.Definition, zone *period.Zone, now int64) *Board {
	epochs := new(paged.Epochs)
	b := &Board{def: d, zone: zone, epochs: epochs, marks: dict.New(epochs, markWords), teamNames: dict.New(epochs, 0)}
	all := make([]int, len(d.Fields))
	for i := range all {
		all[i] = i
	}
	b.members = newSchema(d, all, d.Terms, table.Shape{Teams: d.Teams > 0, Carry: d.Carry})
	if terms := d.Terms[:d.Teams]; len(terms) > 0 {
		b.teams = newSchema(d, d.TeamFieldIndexes(), terms, table.Shape{})
	}
	for _, kind := range d.Periods {
		s := series{kind: kind}
		s.first = b.calendar(&s).At(now)
		s.open = s.first
		b.series = append(b.series, s)
	}
	b.scratch = newScratch(b)
	return b
}

// Type returns what TYPE calls a Board.
func (*Board) Type() string { return "board" }

// Definition returns the board's definition.
func (b *Board) Definition() *boarddef.Definition { return b.def }

// Len returns the number of ranked rows in the open period of the first kind.
func (b *Board) Len() int { return b.series[0].members.Len(table.All) }

// Hidden returns the number of members that are marked as hidden.
func (b *Board) Hidden() int { return b.hidden }

// Epochs returns the epochs of the board's pages.
func (b *Board) Epochs() *paged.Epochs { return b.epochs }

// Fork returns a Board that shares its pages with b. One of the two must be frozen.
func (b *Board) Fork() *Board {
	fork := *b
	fork.remembered = b.remembered.Fork()
	fork.series = slices.Clone(b.series)
	for i := range fork.series {
		s := &fork.series[i]
		s.members, s.teams, s.closed = s.members.Fork(), s.teams.Fork(), slices.Clone(s.closed)
	}
	return &fork
}

// Memory returns about how many bytes the board takes.
func (b *Board) Memory() int {
	n := int(unsafe.Sizeof(*b)+unsafe.Sizeof(*b.def)) + b.marks.Memory() + b.teamNames.Memory() + b.remembered.Memory()
	for i := range b.series {
		n += b.series[i].memory()
	}
	return n
}

// CheckName checks the length of a member's or a team's name.
func CheckName(what string, name []byte) error {
	if len(name) == 0 || len(name) > MaxName {
		return fault.Invalid(fmt.Sprintf("%s is 1 to %d bytes long, and %s has %d", what, MaxName, fault.Quote(name), len(name)))
	}
	return nil
}

func checkMembers(members ...[]byte) error {
	for _, member := range members {
		if err := CheckName("a member", member); err != nil {
			return err
		}
	}
	return nil
}

// needTeams returns an error that names a clause or command, unless the board
// has teams.
func (b *Board) needTeams(what string) error {
	if b.teams == nil {
		return fault.Invalid(what + " needs a board with teams: create it with TEAMS")
	}
	return nil
}
