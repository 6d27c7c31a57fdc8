package boarddef

import (
	"cmp"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// Combine says how a rolling window makes one value of those that a field has in
// its periods.
type Combine uint8

// The ways to combine. Their values are stored.
const (
	CombineDefault Combine = iota
	CombineSum
	CombineMax
	CombineMin
	CombineLast
)

var combineWords = []string{CombineSum: "SUM", CombineMax: "MAX", CombineMin: "MIN", CombineLast: "LAST"}

func (c Combine) String() string { return combineWords[c] }

// Combines returns how a window combines a field that is not computed or a profile.
// It is never CombineDefault.
func (f *Field) Combines() Combine { return cmp.Or(f.Combine, f.defaultCombine()) }

func (f *Field) defaultCombine() Combine {
	if f.Type.Exact() && !f.Group {
		return CombineSum
	}
	return CombineLast
}

// HasWindow reports whether one of d's kinds of period is rolling.
func (d *Definition) HasWindow() bool { return d.KindOf(period.Last) >= 0 }

// Combine sets how windows combine a field, which is spelled as in LB.CREATE.
func (b *Builder) Combine(name, how string) { b.operands(how, 1).parseCombine(name) }

func (p *parser) parseCombine(name string) {
	p.clause = "COMBINE " + fault.Quote(name)
	how := CombineSum + Combine(p.choice(combineWords[CombineSum:]...))
	p.refer("COMBINE", name, func(f *Field) {
		if f.Combine != CombineDefault {
			p.fail("field " + fault.Quote(name) + " is in two COMBINE clauses")
		}
		f.Combine = how
	})
}

// checkWindows applies the rules of PERIOD last and COMBINE.
func (d *Definition) checkWindows() error {
	for _, kind := range d.Periods {
		if err := d.checkWindow(kind); err != nil {
			return err
		}
	}
	for i := range d.Fields {
		if err := d.checkCombine(&d.Fields[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *Definition) checkWindow(kind period.Kind) error {
	switch clause := fmt.Sprintf("PERIOD last %d %s", kind.Count, kind.Base); {
	case !kind.Rolling():
	case d.KindOf(kind.Base) < 0:
		return fault.Invalid(clause + " needs PERIOD " + kind.Base.String() + " too")
	case d.Retain != RetainAll && d.Retain < kind.Count-1:
		return fault.Invalid(fmt.Sprintf("%s needs a RETAIN of at least %d, or none", clause, kind.Count-1))
	case d.Carry > 0:
		return fault.Invalid("CARRY and PERIOD last exclude each other")
	case d.Cap > 0:
		return fault.Invalid("CAP and PERIOD last exclude each other")
	case len(d.FieldsWhere((*Field).Filled)) > 0:
		return fault.Invalid("SIZE and PERIOD last exclude each other")
	}
	return nil
}

func (d *Definition) checkCombine(f *Field) error {
	switch {
	case f.Combine == CombineDefault:
	case !d.HasWindow():
		return fault.Invalid("COMBINE needs a rolling window, such as PERIOD last 7 day")
	case f.Profile:
		return f.errIs("a PROFILE", "takes no COMBINE")
	case f.Computed():
		return f.errIs("computed", "takes no COMBINE")
	case f.Combine == CombineLast:
	case f.Group:
		return f.errIs("a GROUP", "takes only COMBINE LAST")
	case f.Type == number.Text:
		return f.errIs("TEXT", "takes only COMBINE LAST")
	case f.Combine == CombineSum && !f.Type.Exact():
		return f.errIs(f.TypeName(), "cannot take COMBINE SUM, which needs INT, DECIMAL or DURATION")
	}
	return nil
}
