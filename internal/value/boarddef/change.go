package boarddef

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// This file has the rules of LB.ALTER that depend only on the two definitions.

// ParseChange reads the arguments of LB.ALTER that follow the key. It does not look
// the zone up.
func ParseChange(args [][]byte) (d *Definition, force bool, err error) {
	p := parser{Builder: NewBuilder(), args: args}
	for len(p.args) > 0 && p.err == nil {
		switch {
		case p.take("ADOPT"):
			p.fail("LB.ALTER takes no ADOPT: LB.CREATE makes a board of a sorted set")
		case !p.take("FORCE"):
			p.parseClause()
		case force:
			p.fail("FORCE is given twice")
		default:
			force = true
		}
	}
	if p.err == nil && len(p.def.Terms) == 0 {
		p.fail("LB.ALTER takes the whole new definition, from its BY clauses on: LB.INFO gives the present one")
	}
	d, err = p.Finish()
	return d, force, err
}

// CheckChange returns an error if a board that has the definition d cannot be given
// next at the time now, whatever rows it holds.
func (d *Definition) CheckChange(next *Definition, now int64, force bool) error {
	err := cmp.Or(d.checkNewFields(next), d.checkNewBounds(next, now), d.checkNewDates(next))
	if losses := d.losses(next); err == nil && !force && losses != nil {
		return fault.Invalid("this change would lose " + strings.Join(losses, "; ") + ": add FORCE to make it")
	}
	return err
}

// FieldNamed returns the field with a name, or nil.
func (d *Definition) FieldNamed(name string) *Field {
	if i := d.FieldIndex([]byte(name)); i >= 0 {
		return &d.Fields[i]
	}
	return nil
}

func (d *Definition) checkNewFields(next *Definition) error {
	for _, f := range next.Fields {
		switch old := d.FieldNamed(f.Name); {
		case old == nil:
		case f.Filled() && !old.Filled():
			return old.errIs("already on the board", "cannot be given SIZE: use a new field for the leagues")
		case f.Type == old.Type:
		case !old.Type.Exact() || f.Type == number.Text || f.Type < old.Type:
			return old.errIs(old.TypeName(), "cannot become "+f.TypeName()+
				": INT, DECIMAL and DURATION can gain digits or become FLOAT, and no other type can change")
		case d.HasWindow() || next.HasWindow():
			return old.errIs(old.TypeName(), "cannot become "+f.TypeName()+" on a board that has or gets a rolling window")
		}
	}
	return nil
}

func (d *Definition) checkNewBounds(next *Definition, now int64) error {
	opens, closes := next.Opens != d.Opens, next.Closes != d.Closes
	switch {
	case opens && d.Opens <= now:
		return fault.Invalid("OPENS cannot change, since the board has opened")
	case opens && next.Opens != period.Always && next.Opens <= now:
		return fault.Invalid("OPENS can be set only to a time in the future")
	case closes && d.Closes <= now:
		return fault.Invalid("CLOSES cannot change, since the board closed at " + period.UTC.Format(d.Closes))
	case closes && next.Closes <= now:
		return fault.Invalid("CLOSES can be set only to a time in the future")
	}
	return nil
}

// checkNewDates refuses a change that would move the bounds of periods that stay.
func (d *Definition) checkNewDates(next *Definition) error {
	for _, kind := range d.Periods {
		var clause string
		switch {
		case !kind.Unit.FollowsDates() || !slices.Contains(next.Periods, kind):
			continue
		case next.Zone != d.Zone:
			clause = "ZONE"
		case next.DayStart != d.DayStart:
			clause = "DAYSTART"
		case next.WeekStart != d.WeekStart && kind.Unit == period.Week:
			clause = "WEEKSTART"
		default:
			continue
		}
		return fault.Invalid(clause + " cannot change while the board keeps PERIOD " + kind.Name() + ", whose bounds it sets")
	}
	return nil
}

// losses describes the data that a change to next can lose.
func (d *Definition) losses(next *Definition) (losses []string) {
	lose := func(lost bool, format string, args ...any) {
		if lost {
			losses = append(losses, fmt.Sprintf(format, args...))
		}
	}
	for _, old := range d.Fields {
		f := next.FieldNamed(old.Name)
		lose(f == nil, "field '%s'", old.Name)
		lose(f != nil && old.Profile && !f.Profile, "the members' profiles of '%s'", old.Name)
		lose(f != nil && f.Computed() && !old.Computed(), "the stored values of '%s', which becomes computed", old.Name)
	}
	for _, kind := range d.Periods {
		lose(!kind.Rolling() && !slices.Contains(next.Periods, kind), "the periods of PERIOD %s", strings.Join(kind.Arguments(), " "))
	}
	lose(d.Teams > 0 && next.Teams == 0, "the teams")
	lose(0 < next.Teams && next.Teams < d.Teams, "the teams' totals beyond TEAMS %d", next.Teams)
	lose(next.Retain != RetainAll && (d.Retain == RetainAll || next.Retain < d.Retain), "the periods beyond RETAIN %d", next.Retain)
	lose(next.Cap > 0 && (d.Cap == 0 || next.Cap < d.Cap), "the rows beyond CAP %d", next.Cap)
	return losses
}

// SameRows reports whether a period has the same rows, in the same order, under both
// definitions. They then differ only in which periods there are, and in how long
// things are kept.
func (d *Definition) SameRows(other *Definition) bool {
	o := *other
	o.Periods, o.Zone, o.DayStart, o.WeekStart, o.Opens, o.Closes = d.Periods, d.Zone, d.DayStart, d.WeekStart, d.Opens, d.Closes
	o.Retain, o.Remember, o.Grace = d.Retain, d.Remember, d.Grace
	return d.Equal(&o)
}

// Order describes what places a row: the terms with their fields' types, CARRY and TIES.
// Two definitions have the same Order if they place all rows alike.
func (d *Definition) Order() string {
	order := fmt.Sprint(d.Carry, d.Ties)
	for _, t := range d.Terms {
		order += fmt.Sprintf(" %s %t %d", d.TermName(t), t.Desc, d.Fields[t.Field].Type)
		if t.Divisor >= 0 {
			order += fmt.Sprintf("/%d", d.Fields[t.Divisor].Type)
		}
	}
	return order
}
