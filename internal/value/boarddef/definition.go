// Package boarddef is the definition of a board: what LB.CREATE says, which
// definitions are valid, and how one is printed and stored.
//
// A new clause is a field of Definition, a case in Parse, its rules in check,
// its words in Arguments, and an option in Code.
package boarddef

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// The limits of a definition, and of TEXT values.
const (
	MaxTerms      = 16
	MaxFields     = 64
	MaxFieldName  = 64
	MaxGroups     = 8
	MaxExpression = 256
	MaxText       = 64 << 10
	MaxGroupText  = 4 << 10
)

// The defaults of a Definition.
const (
	DefaultRemember = 600
	RetainAll       = -1
)

// A Term is a BY clause. It refers to fields by their index.
type Term struct {
	Field   int
	Divisor int // -1 unless the term is a ratio
	Desc    bool
}

// A Threshold is a QUALIFY clause. It is zero if there is none.
type Threshold struct {
	Field string
	Least int64 // a word of the field's type
}

// Ranks says which rows share a rank.
type Ranks uint8

// The kinds of rank. Their values are stored.
const (
	RanksDistinct Ranks = iota
	RanksShared
	RanksDense
)

// A Definition is what LB.CREATE says of a board, with the defaults filled in.
// Parse, a Builder or Code makes one, and it does not change afterwards.
type Definition struct {
	Fields    []Field // in the order of their first mention
	Terms     []Term
	Qualify   Threshold
	Carry     int // the number of terms before CARRY, or 0
	Ties      table.Ties
	Ranks     Ranks
	RankTerms int64
	Cap       int64 // or 0
	Remember  int64 // seconds
	Periods   []period.Kind
	Zone      string
	Retain    int64
	Teams     int64 // terms, or 0
	ZSet      bool

	DayStart      int64 // minutes after midnight
	WeekStart     period.Weekday
	Opens, Closes int64 // Unix milliseconds, or period.Always and period.Never
	Grace         int64 // seconds
}

var (
	tiesWords  = []string{table.TiesFirst: "FIRST", table.TiesLast: "LAST", table.TiesMember: "MEMBER"}
	ranksWords = []string{RanksShared: "SHARED", RanksDense: "DENSE"}
	allTime    = []period.Kind{{Unit: period.All}}
)

// withDefaults returns a Definition that no clause has changed yet.
func withDefaults() *Definition {
	return &Definition{Remember: DefaultRemember, Zone: period.UTC.Name(), Retain: RetainAll, Opens: period.Always, Closes: period.Never}
}

// TermName returns a term as BY spells it.
func (d *Definition) TermName(t Term) string {
	if t.Divisor < 0 {
		return d.Fields[t.Field].Name
	}
	return d.Fields[t.Field].Name + "/" + d.Fields[t.Divisor].Name
}

// fieldsOf returns the fields that terms name, in the order of first mention.
func fieldsOf(terms []Term) []int {
	var fields []int
	for _, t := range terms {
		for _, f := range [...]int{t.Field, t.Divisor} {
			if f >= 0 && !slices.Contains(fields, f) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// TeamFieldIndexes returns the indexes of the fields that a team's row adds up.
func (d *Definition) TeamFieldIndexes() []int {
	return slices.Sorted(slices.Values(fieldsOf(d.Terms[:d.Teams])))
}

// TeamFields returns the fields of a team's row. They are sums, and have no roles.
func (d *Definition) TeamFields() []Field {
	var fields []Field
	for _, i := range d.TeamFieldIndexes() {
		f := &d.Fields[i]
		fields = append(fields, Field{Name: f.Name, Type: f.Type, Duration: f.Duration})
	}
	return fields
}

// FieldsWhere returns the indexes of the fields that pass a test.
func (d *Definition) FieldsWhere(test func(*Field) bool) (indexes []int) {
	for i := range d.Fields {
		if test(&d.Fields[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// FieldIndex returns the index of the named field, or -1.
func (d *Definition) FieldIndex(name []byte) int {
	for i := range d.Fields {
		if d.Fields[i].Name == string(name) {
			return i
		}
	}
	return -1
}

// AdoptsHighestFirst reports in which direction to write the members of a sorted
// set into a board, so that tied members keep the order in which the set lists
// them: from its last member to its first, or else from its first.
func (d *Definition) AdoptsHighestFirst() bool {
	return d.Terms[0].Desc != (d.Ties == table.TiesLast)
}
