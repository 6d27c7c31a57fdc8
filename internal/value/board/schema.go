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
	profiles       *rowSchema // nil without PROFILE

	// The fields with a role, by their indexes. A single one is -1 if there is none.
	computed             []int
	qualify, league, per int

	windows []window

	// plain says that a new row has nothing but its edits, and that an edit's word is
	// stored as it is: there is no profile, league or TEXT group.
	plain bool

	// named says that a board keeps the names of its members in their rows.
	named bool

	order int64 // a hash of Definition.Order, for cursors

	// noRows is what a period holds until it is written. It must not be changed.
	noRows periodRows
}

// A rowSchema is what the rows of members, or of teams, consist of.
type rowSchema struct {
	*table.Layout
	fields     []boarddef.Field
	textFields []int // those in Texts, and the TEXT groups
	source     []int // for each field, its index in the Definition
	ranks      boarddef.Ranks
	rankTerms  int
	allInts    bool
	combines   []boarddef.Combine // see findCombines

	// byTeam is the index of the members that have a team, and teamWord has that
	// team's number. Both are 0 in rows that have no team.
	byTeam   table.Index
	teamWord int

	// hiddenWord is set in a hidden row, and otherwise unset. It is 0 without QUALIFY,
	// since the rows that are not ranked are then the hidden ones.
	hiddenWord int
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
	shape := table.Shape{Carry: d.Carry, HasSpare: d.Qualify.Field != ""}
	if d.Teams > 0 {
		shape.Groups = []table.Group{{Word: table.OwnWord, Named: true}}
	}
	s := &schema{def: d, members: newRowSchema(d, all, d.Terms, shape)}
	s.findRoles()
	s.noRows.schema, s.members.hiddenWord = s, s.members.Spare
	s.order = stableHash([]byte(d.Order()))
	s.named = len(d.Periods) == 1 && d.Periods[0].Unit == period.All
	if d.Teams > 0 {
		s.members.byTeam = table.Index(len(s.members.Groups))
		s.members.teamWord = s.members.GroupWord(s.members.byTeam)
		s.teams = newRowSchema(d, d.TeamFieldIndexes(), d.Terms[:d.Teams], table.Shape{})
		s.teams.fields = d.TeamFields()
	}
	s.findWindows()
	return s
}

func (s *schema) findRoles() {
	d := s.def
	if fields := d.FieldsWhere(func(f *boarddef.Field) bool { return f.Profile }); fields != nil {
		s.profiles = newRowSchema(d, fields, nil, table.Shape{})
	}
	s.computed = d.FieldsWhere((*boarddef.Field).Computed)
	s.qualify, s.league, s.per = d.FieldIndex([]byte(d.Qualify.Field)), -1, -1
	for _, field := range d.FieldsWhere((*boarddef.Field).Filled) {
		s.league, s.per = field, d.FieldIndex([]byte(d.Fields[field].Per))
	}
	s.plain = s.profiles == nil && s.league < 0 && len(s.members.Texts) == len(s.members.textFields)
}

// compute works out the computed fields of a member's row. If one is out of range, it
// stops at the end of that range, and compute returns its index and false.
func (s *schema) compute(words []int64) (field int, ok bool) {
	ok = true
	for _, i := range s.computed {
		var inRange bool
		words[i], inRange = s.def.Fields[i].Let.Evaluate(words)
		if ok && !inRange {
			field, ok = i, false
		}
	}
	return field, ok
}

// qualifies reports whether a member's row meets QUALIFY. Unset is below every value.
func (s *schema) qualifies(words []int64) bool {
	return s.qualify < 0 || words[s.qualify] >= s.def.Qualify.Least
}

// noteHidden records in the words of a member's row whether it is hidden.
func (s *schema) noteHidden(words []int64, hidden bool) {
	if at := s.members.hiddenWord; at > 0 {
		words[at] = number.Unset
		if hidden {
			words[at] = 0
		}
	}
}

// hides reports whether a member's row is hidden. In a final period the member's mark does not tell.
func (s *schema) hides(t *table.Rows, r table.Row) bool {
	if at := s.members.hiddenWord; at > 0 {
		return t.Word(r, at) != number.Unset
	}
	return !t.Ranked(r)
}

// schemaOfFields returns a schema with no layout, which is enough to show a Row.
func schemaOfFields(fields []boarddef.Field) *rowSchema {
	s := &rowSchema{fields: fields, allInts: true}
	for i, f := range fields {
		s.allInts = s.allInts && f.Type == number.Int
		if f.Type == number.Text {
			s.textFields = append(s.textFields, i)
		}
	}
	return s
}

// newRowSchema returns the schema of rows that have the given fields of d, ranked
// by the given terms. The fields' groups come before those that shape has.
func newRowSchema(d *boarddef.Definition, source []int, terms []boarddef.Term, shape table.Shape) *rowSchema {
	var fields []boarddef.Field
	var groups []table.Group
	for i, field := range source {
		f := d.Fields[field]
		fields = append(fields, f)
		text := f.Type == number.Text
		if f.Group {
			groups = append(groups, table.Group{Word: i, Named: text, Listed: text})
		} else if text {
			shape.Texts = append(shape.Texts, i)
		}
	}
	shape.Groups = append(groups, shape.Groups...)
	s := schemaOfFields(fields)
	s.source, s.ranks, s.rankTerms = source, d.Ranks, min(int(d.RankTerms), len(terms))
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
