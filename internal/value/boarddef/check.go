package boarddef

import (
	"cmp"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// compile checks a definition whose clauses are all there, and makes its
// expressions ready to be evaluated.
func (d *Definition) compile() error {
	if err := d.check(); err != nil {
		return err
	}
	for i, f := range d.Fields {
		d.Fields[i].Infinite = f.Type == number.Float && d.defaultType(i) == number.Float
		if f.Combine == f.defaultCombine() {
			d.Fields[i].Combine = CombineDefault
		}
		if f.Computed() {
			f.Let.root.scaleTo(int(f.Type), d.Fields)
		}
	}
	return nil
}

// check applies the rules that concern more than one clause. Stored definitions
// must pass it too, so a rule here may be loosened but never tightened.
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
	if err := cmp.Or(d.checkZSet(), d.checkRoles(), d.checkSchedule(), d.checkWindows()); err != nil {
		return err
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
		is := fmt.Sprintf("field '%s' is %s", f.Name, f.TypeName())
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
	case d.OnlyAllTime():
		return fault.Invalid("CARRY needs a PERIOD other than all")
	case first.Divisor >= 0 || !first.Desc:
		return errCarryTerm
	case d.RankTerms > int64(d.Carry):
		return fault.Invalid(fmt.Sprintf("RANKS may not reach past CARRY: give it at most %d", d.Carry))
	}
	return nil
}

var errCarryTerm = fault.Invalid("CARRY needs before it a first term that is a plain field, DESC")
