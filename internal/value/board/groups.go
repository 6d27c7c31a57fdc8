package board

import (
	"iter"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// Each GROUP clause is one more index of a period's table, in which a group is one
// run of rows. The word of a TEXT group's field is the number of its text in
// Board.groups, so a text is stored once for the whole board.

// A group is the rows that have one word in a field. It means the same in every period.
type group struct {
	field *boarddef.Field // nil for no group
	word  int64           // or unset, if no row can be in the group
}

// groupField returns the field of the GROUP that a clause names.
func (s *schema) groupField(clause string, name []byte) (*boarddef.Field, error) {
	field := s.def.FieldIndex(name)
	if field >= 0 && s.def.Fields[field].Group {
		return &s.def.Fields[field], nil
	}
	var names []string
	for _, field := range s.def.FieldsWhere(func(f *boarddef.Field) bool { return f.Group }) {
		names = append(names, s.def.Fields[field].Name)
	}
	has := "none"
	if names != nil {
		has = strings.Join(names, ", ")
	}
	return nil, fault.Invalid(clause + " needs the field of a GROUP, and " + fault.Quote(name) + " is not one: this board has " + has)
}

// indexOf returns the index by which rows of s are grouped in a field of that name and type.
func (s *rowSchema) indexOf(f *boarddef.Field) (x table.Index, ok bool) {
	for i, g := range s.Groups {
		if g.Word < s.Fields && s.fields[g.Word].Name == f.Name && s.fields[g.Word].Type == f.Type {
			return table.Index(1 + i), true
		}
	}
	return table.All, false
}

// groupOf returns the group that a query names. For WITHIN it has no word yet.
func (b *Board) groupOf(q *Query) (g group, err error) {
	g.word = number.Unset
	switch {
	case q.Within != nil:
		g.field, err = b.schema.groupField("WITHIN", q.Within)
	case q.Where != nil && q.Value == nil:
		err = fault.Invalid("WHERE needs a value: a row whose field is unset is in no group")
	case q.Where != nil:
		g.field, err = b.schema.groupField("WHERE", q.Where)
		if err == nil {
			g.word, err = b.groupWord(g.field, q.Value)
		}
	}
	return g, err
}

func (b *Board) groupWord(f *boarddef.Field, value []byte) (int64, error) {
	word, err := f.Parse(value)
	if err == nil && f.Type == number.Text {
		word = b.groupNumber(value)
	}
	return word, err
}

// groupNumber returns the number of the name of a team or a group, or unset if it has none.
func (b *Board) groupNumber(name []byte) int64 {
	m := table.Named(name)
	b.groups.Find(&m)
	if m.Number == table.NoNumber {
		return number.Unset
	}
	return int64(m.Number)
}

// narrowToGroup makes v, which is the view of all members, the view of a group. If
// member is not nil, it first makes g the group of that member's row.
func (v *View) narrowToGroup(g *group, member []byte) {
	x, grouped := v.schema.indexOf(g.field)
	if !grouped {
		v.narrow(x, number.Unset)
		return
	}
	if member != nil {
		if r, ok := v.table.Lookup(member); ok && (v.board.isOpen(v.period) || v.table.Ranked(r)) {
			g.word, v.member, v.memberRow = v.table.Word(r, v.schema.GroupWord(x)), member, r
		}
	}
	if v.member == nil || g.word == number.Unset {
		v.narrow(x, g.word)
		return
	}
	v.narrowed, v.index, v.group, v.from, v.to = true, x, g.word, v.table.GroupStartOf(x, v.memberRow), -1
}

// A GroupCount is a group's value, and how many ranked rows have it.
type GroupCount struct {
	Value number.Value
	Text  string // if the Value's type is TEXT
	Rows  int
}

// Groups yields up to count groups of a field in the view's period, in the order of
// their values. Unless after is nil, they are those with a greater value than it.
func (v *View) Groups(field, after []byte, count int) (iter.Seq[GroupCount], error) {
	if v.narrowed || v.schema != v.rules.members {
		return nil, fault.Invalid("groups are listed for all the members of a period, not for a team or a group")
	}
	f, err := v.board.schema.groupField("LB.GROUPS", field)
	afterWord := int64(number.Unset)
	if err == nil && after != nil {
		afterWord, err = f.Parse(after)
	}
	if err != nil {
		return nil, err
	}
	return func(yield func(GroupCount) bool) {
		listed := 0
		list := func(word int64, text []byte, rows int) bool {
			listed++
			return yield(GroupCount{number.Value{Word: word, Type: f.Type}, string(text), rows}) && listed != count
		}
		switch x, grouped := v.schema.indexOf(f); {
		case !grouped:
		case f.Type == number.Text:
			v.table.EachListedGroup(x, after, func(name []byte, rows int) bool { return list(0, name, rows) })
		default:
			v.table.EachGroup(x, afterWord, func(word int64, rows int) bool { return list(word, nil, rows) })
		}
	}, nil
}
