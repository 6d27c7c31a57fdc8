package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// The limits of a board.
const (
	MaxTerms     = 16
	MaxFields    = 64
	MaxFieldName = 64
	MaxName      = 4 << 10 // of a member or a team
	MaxText      = 64 << 10
	MaxToken     = 128
)

// The defaults of a Definition.
const (
	DefaultRemember = 600
	RetainAll       = -1
)

// A Field is a column of a board.
type Field struct {
	Name string
	Type number.Type
}

// A Term is a BY clause. It refers to fields by their index.
type Term struct {
	Field   int
	Divisor int // -1 unless the term is a ratio
	Desc    bool
}

// Ranks says which rows share a rank.
type Ranks uint8

// The kinds of rank.
const (
	RanksDistinct Ranks = iota
	RanksShared
	RanksDense
)

// A Definition is what LB.CREATE says of a board, with the defaults filled in.
// Only ParseDefinition makes one, and it does not change afterwards.
type Definition struct {
	Fields    []Field // in the order of their first mention
	Terms     []Term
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
}

var (
	tiesWords  = []string{table.TiesFirst: "FIRST", table.TiesLast: "LAST", table.TiesMember: "MEMBER"}
	ranksWords = []string{RanksShared: "SHARED", RanksDense: "DENSE"}
	allTime    = []period.Kind{{Unit: period.All}}
)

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

// TeamFields returns the fields of a team's row.
func (d *Definition) TeamFields() []Field {
	var fields []Field
	for _, i := range slices.Sorted(slices.Values(fieldsOf(d.Terms[:d.Teams]))) {
		fields = append(fields, d.Fields[i])
	}
	return fields
}

// Arguments returns the arguments of LB.CREATE, after the key, that give d.
// Definitions that mean the same have the same arguments.
func (d *Definition) Arguments() []string {
	args := d.termsAndFields()
	add := func(given bool, words ...string) {
		if given {
			args = append(args, words...)
		}
	}
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	add(d.Ties != table.TiesFirst, "TIES", tiesWords[d.Ties])
	add(d.Ranks != RanksDistinct, "RANKS", ranksWords[d.Ranks], count(d.RankTerms))
	add(d.Cap > 0, "CAP", count(d.Cap))
	add(d.Remember != DefaultRemember, "REMEMBER", count(d.Remember))
	for _, kind := range d.Periods {
		add(!slices.Equal(d.Periods, allTime), append([]string{"PERIOD"}, kind.Arguments()...)...)
	}
	add(d.Zone != period.UTC.Name(), "ZONE", d.Zone)
	add(d.Retain != RetainAll, "RETAIN", count(d.Retain))
	add(d.Teams > 0, "TEAMS", count(d.Teams))
	return args
}

// TermsFirst reports whether the fields are in the order that they get when all
// BY clauses come before any FIELD.
func (d *Definition) TermsFirst() bool {
	named := fieldsOf(d.Terms)
	return slices.IsSorted(named) && named[len(named)-1] == len(named)-1
}

// termsAndFields puts the BY clauses first, if that keeps the order of the fields.
func (d *Definition) termsAndFields() []string {
	var terms, fields []string
	for i, t := range d.Terms {
		direction := "ASC"
		if t.Desc {
			direction = "DESC"
		}
		terms = append(terms, "BY", d.TermName(t), direction)
		if i+1 == d.Carry {
			terms = append(terms, "CARRY")
		}
	}
	named, termsFirst := fieldsOf(d.Terms), d.TermsFirst()
	for i, f := range d.Fields {
		if !termsFirst || i >= len(named) || f.Type != number.Int {
			fields = append(append(fields, "FIELD", f.Name), strings.Fields(f.Type.String())...)
		}
	}
	if termsFirst {
		return append(terms, fields...)
	}
	return append(fields, terms...)
}

// CodeDefinition encodes or decodes a definition, as the list of its arguments.
func CodeDefinition(c *wire.Codec, d **Definition) {
	var args [][]byte
	if !c.Decoding() {
		for _, arg := range (*d).Arguments() {
			args = append(args, []byte(arg))
		}
	}
	wire.List(c, &args, (*wire.Codec).Bytes)
	if c.Decoding() {
		var err error
		*d, _, err = ParseDefinition(args)
		c.Check(err == nil, "a board's definition is not valid")
	}
}

// check applies the rules that concern more than one clause.
func (d *Definition) check() error {
	terms := int64(len(d.Terms))
	switch {
	case terms == 0:
		return fault.Invalid("a board needs at least one BY clause, such as BY score DESC")
	case d.RankTerms > terms:
		return fault.Invalid(fmt.Sprintf("RANKS takes a number of terms from 1 to %d, not %d", terms, d.RankTerms))
	case d.Teams > terms:
		return fault.Invalid(fmt.Sprintf("TEAMS takes a number of terms from 1 to %d, not %d", terms, d.Teams))
	case d.Cap > 0 && d.Carry > 0:
		return fault.Invalid("CAP and CARRY exclude each other")
	case d.Cap > 0 && d.Teams > 0:
		return fault.Invalid("CAP and TEAMS exclude each other")
	case d.Carry > 0 && d.Teams > 0:
		return fault.Invalid("CARRY and TEAMS exclude each other")
	}
	for i, t := range d.Terms {
		if err := d.checkTerm(t, int64(i) < d.Teams); err != nil {
			return err
		}
	}
	if d.Carry > 0 {
		return d.checkCarry()
	}
	return nil
}

func (d *Definition) checkTerm(t Term, ranksTeams bool) error {
	for _, i := range fieldsOf([]Term{t}) {
		f := d.Fields[i]
		is := fmt.Sprintf("field '%s' is %s", f.Name, f.Type)
		switch {
		case f.Type == number.Text:
			return fault.Invalid(is + " and cannot be in a BY term")
		case !f.Type.Exact() && t.Divisor >= 0:
			return fault.Invalid(is + ", but the fields of the ratio " + d.TermName(t) + " must be INT or DECIMAL")
		case !f.Type.Exact() && ranksTeams:
			return fault.Invalid(is + ", but the fields that TEAMS adds up must be INT or DECIMAL")
		}
	}
	return nil
}

func (d *Definition) checkCarry() error {
	switch first := d.Terms[0]; {
	case slices.Equal(d.Periods, allTime):
		return fault.Invalid("CARRY needs a PERIOD other than all")
	case first.Divisor >= 0 || !first.Desc:
		return errCarryTerm
	case d.RankTerms > int64(d.Carry):
		return fault.Invalid(fmt.Sprintf("RANKS may not reach past CARRY: give it at most %d", d.Carry))
	}
	return nil
}

var errCarryTerm = fault.Invalid("CARRY needs before it a first term that is a plain field, DESC")
