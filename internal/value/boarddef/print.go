package boarddef

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// Arguments returns the arguments of LB.CREATE, after the key, that give d.
// Definitions that mean the same have the same arguments.
func (d *Definition) Arguments() []string {
	args := append(d.termsAndFields(), d.roles()...)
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
		add(!d.OnlyAllTime(), append([]string{"PERIOD"}, kind.Arguments()...)...)
	}
	add(d.Zone != period.UTC.Name(), "ZONE", d.Zone)
	add(d.Retain != RetainAll, "RETAIN", count(d.Retain))
	add(d.Teams > 0, "TEAMS", count(d.Teams))
	for _, f := range d.Fields {
		add(f.Combine != CombineDefault, "COMBINE", f.Name, f.Combine.String())
	}
	add(d.ZSet, "ZSET")
	return append(args, d.schedule()...)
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
		if !termsFirst || i >= len(named) || f.Type != d.defaultType(i) || f.Duration {
			fields = append(append(fields, "FIELD", f.Name), strings.Fields(f.TypeName())...)
		}
	}
	if termsFirst {
		return append(terms, fields...)
	}
	return append(fields, terms...)
}

// Equal reports whether two definitions mean the same.
func (d *Definition) Equal(other *Definition) bool {
	return d == other || slices.Equal(d.Arguments(), other.Arguments())
}
