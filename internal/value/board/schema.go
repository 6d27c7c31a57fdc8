package board

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A schema is a definition and all that follows from it. It never changes, and
// all the boards and periods that have the same definition share one.
type schema struct {
	def            *boarddef.Definition
	members, teams *rowSchema // teams is nil without TEAMS

	// named says that a board keeps the names of its members in their rows.
	named bool
}

// A rowSchema is what the rows of members, or of teams, consist of.
type rowSchema struct {
	*table.Layout
	fields    []boarddef.Field
	source    []int // for each field, its index in the Definition
	ranks     boarddef.Ranks
	rankTerms int
	allInts   bool

	// byTeam is the index of the members that have a team, and teamWord has that
	// team's number. Both are 0 in rows that have no team.
	byTeam   table.Index
	teamWord int
}

// schemas maps a stored definition to a weak pointer to its schema.
var schemas sync.Map

func schemaOf(d *boarddef.Definition) *schema {
	key := string(wire.Append(nil, func(c *wire.Codec) { boarddef.Code(c, &d) }))
	if known, ok := schemas.Load(key); ok {
		if s := known.(weak.Pointer[schema]).Value(); s != nil {
			return s
		}
	}
	s := newSchema(d)
	pointer := weak.Make(s)
	schemas.Store(key, pointer)
	runtime.AddCleanup(s, func(key string) { schemas.CompareAndDelete(key, pointer) }, key)
	return s
}

func newSchema(d *boarddef.Definition) *schema {
	all := make([]int, len(d.Fields))
	for i := range all {
		all[i] = i
	}
	shape := table.Shape{Carry: d.Carry}
	if d.Teams > 0 {
		shape.Groups = append(shape.Groups, table.Group{Word: table.OwnWord, Named: true})
	}
	s := &schema{def: d, members: newRowSchema(d, all, d.Terms, shape)}
	s.named = len(d.Periods) == 1 && d.Periods[0].Unit == period.All
	if d.Teams > 0 {
		s.members.byTeam = table.Index(len(shape.Groups))
		s.members.teamWord = s.members.GroupWord(s.members.byTeam)
		s.teams = newRowSchema(d, d.TeamFieldIndexes(), d.Terms[:d.Teams], table.Shape{})
	}
	return s
}

// newRowSchema returns the schema of rows that have the given fields of d, ranked
// by the given terms.
func newRowSchema(d *boarddef.Definition, source []int, terms []boarddef.Term, shape table.Shape) *rowSchema {
	s := &rowSchema{source: source, ranks: d.Ranks, rankTerms: min(int(d.RankTerms), len(terms))}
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

// rankAt returns the rank, in the whole of an index, of the row at a position.
func (s *rowSchema) rankAt(t *table.Table, x table.Index, position int, words []int64) int {
	switch s.ranks {
	case boarddef.RanksShared:
		return t.Seek(x, table.Probe{Words: words, Terms: s.rankTerms}) + 1
	case boarddef.RanksDense:
		return t.DenseRanks(x, position)
	}
	return position + 1
}

// rankOf returns the rank of a row that has the given words, or 0 if it has none.
func (s *rowSchema) rankOf(t *table.Table, r table.Row, words []int64) int {
	position, ok := t.Position(table.All, r)
	if !ok {
		return 0
	}
	return s.rankAt(t, table.All, position, words)
}
