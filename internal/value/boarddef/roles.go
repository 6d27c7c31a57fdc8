package boarddef

import (
	"fmt"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// This file has the clauses that give a field a role: LET, GROUP, PROFILE and QUALIFY.

// Let makes a field computed.
func (b *Builder) Let(name, expression string) {
	i := b.field(name)
	e, err := parseExpression(expression, b.field)
	switch {
	case b.err != nil:
	case err != nil:
		b.fail("LET " + fault.Quote(name) + ": " + err.Error())
	case b.def.Fields[i].Let != nil:
		b.fail("field " + fault.Quote(name) + " is in two LET clauses")
	default:
		b.def.Fields[i].Let = e
	}
}

// Group also ranks each row among those with the same value in a field.
func (b *Builder) Group(name string) { b.addGroup(name, 0, "") }

// League is Group for a field that the board fills, with size rows for each
// value. Unless per is empty, it names a field in which a league's rows agree.
func (b *Builder) League(name string, size int64, per string) {
	b.addGroup(name, b.atLeast("SIZE", 1, size), per)
}

func (b *Builder) addGroup(name string, size int64, per string) {
	i := b.field(name)
	if b.err != nil {
		return
	}
	f := &b.def.Fields[i]
	if f.Group {
		b.fail("field " + fault.Quote(name) + " is in two GROUP clauses")
	}
	f.Group, f.Size, f.Per = true, size, per
	if !b.declared[i] && size == 0 {
		f.Type = number.Text
	}
}

// Profile makes a field belong to the member.
func (b *Builder) Profile(name string) {
	b.refer("PROFILE", name, func(f *Field) {
		if f.Profile {
			b.fail("field " + fault.Quote(name) + " is in two PROFILE clauses")
		}
		f.Profile = true
	})
}

// Qualify ranks only the rows that have at least a value in a field.
func (b *Builder) Qualify(name, least string) {
	b.refer("QUALIFY", name, func(f *Field) {
		word, err := f.Parse([]byte(least))
		if err != nil {
			b.fail("QUALIFY: " + err.Error())
		}
		b.def.Qualify = Threshold{name, word}
	})
}

// refer puts off a clause that only refers to a field until Finish, since the
// clause that mentions the field may come later.
func (b *Builder) refer(clause, name string, apply func(*Field)) {
	b.references = append(b.references, func() {
		if i := b.def.FieldIndex([]byte(name)); i >= 0 {
			apply(&b.def.Fields[i])
		} else {
			b.fail(errNoField(clause, name).Error())
		}
	})
}

func errNoField(clause, name string) error {
	return fault.Invalid(clause + " names the field " + fault.Quote(name) + ", which the board does not have: declare it with FIELD")
}

// parseGroup reads: field [SIZE n [PER field]].
func (p *parser) parseGroup() {
	name := p.word("a field")
	if !p.take("SIZE") {
		p.Group(name)
		return
	}
	size, per := p.count(1), ""
	if p.take("PER") {
		per = p.word("a field")
		if per == "" {
			p.fail(errNoField("PER", per).Error())
		}
	}
	p.League(name, size, per)
}

// checkRoles applies the rules of the clauses in this file.
func (d *Definition) checkRoles() error {
	leagues := len(d.FieldsWhere((*Field).Filled))
	switch {
	case len(d.FieldsWhere(func(f *Field) bool { return f.Group })) > MaxGroups:
		return fault.Invalid(fmt.Sprintf("a board has at most %d GROUP clauses", MaxGroups))
	case leagues > 1:
		return fault.Invalid("a board has at most one GROUP with a SIZE")
	case leagues > 0 && d.Cap > 0:
		return fault.Invalid("CAP and SIZE exclude each other")
	case leagues > 0 && d.Carry > 0:
		return fault.Invalid("CARRY and SIZE exclude each other")
	case d.Carry > 0 && len(d.FieldsWhere((*Field).Computed)) > 0:
		return fault.Invalid("CARRY and LET exclude each other")
	}
	for _, check := range []func(int) error{d.checkGroup, d.checkProfile, d.checkComputed, d.checkLeague} {
		for i := range d.Fields {
			if err := check(i); err != nil {
				return err
			}
		}
	}
	return d.checkQualify()
}

// partInOrder says how a field takes part in the order of the rows, if it does.
func (d *Definition) partInOrder(field int) string {
	if slices.Contains(fieldsOf(d.Terms), field) {
		return "in a BY term"
	}
	for _, f := range d.Fields {
		if f.Computed() && slices.Contains(f.Let.fields, field) {
			return "in the expression of '" + f.Name + "'"
		}
	}
	return ""
}

func (d *Definition) checkGroup(i int) error {
	switch f, part := &d.Fields[i], d.partInOrder(i); {
	case !f.Group:
	case part != "":
		return f.errIs(part, "cannot be a GROUP")
	case f.Computed():
		return f.errIs("computed", "cannot be a GROUP")
	case f.Type != number.Int && f.Filled():
		return f.errIs(f.TypeName(), "cannot be filled by SIZE, which needs INT")
	case f.Type != number.Int && f.Type != number.Text:
		return f.errIs(f.TypeName(), "cannot be a GROUP, which needs TEXT or INT")
	}
	return nil
}

func (d *Definition) checkProfile(i int) error {
	switch f, part := &d.Fields[i], d.partInOrder(i); {
	case !f.Profile:
	case part != "":
		return f.errIs(part, "cannot be a PROFILE")
	case f.Name == d.Qualify.Field:
		return f.errIs("in QUALIFY", "cannot be a PROFILE")
	case !f.Writable():
		return f.errIs(f.source(), "cannot be a PROFILE")
	}
	return nil
}

func (d *Definition) checkComputed(i int) error {
	f := &d.Fields[i]
	if !f.Computed() {
		return nil
	}
	for _, operand := range f.Let.fields {
		switch o := &d.Fields[operand]; {
		case o.Computed():
			return o.errIs("computed", "cannot be in the expression of '"+f.Name+"'")
		case !o.Type.Exact():
			return o.errIs(o.TypeName(), "cannot be in the expression of '"+f.Name+"', which needs INT, DECIMAL or DURATION")
		}
	}
	switch digits := f.Let.root.yields(d.Fields); {
	case !f.Type.Exact():
		return f.errIs(f.TypeName(), "cannot be computed: LET needs INT, DECIMAL or DURATION")
	case digits > number.MaxDigits:
		return fault.Invalid(fmt.Sprintf("the expression of '%s' can yield %d digits after the point, and a DECIMAL has at most %d", f.Name, digits, number.MaxDigits))
	case digits > int(f.Type):
		wider := Field{Type: number.Type(digits), Duration: f.Duration}
		return f.errIs(f.TypeName(), "its expression can yield more digits after the point: declare FIELD "+f.Name+" "+wider.TypeName())
	}
	return nil
}

func (d *Definition) checkLeague(i int) error {
	name := d.Fields[i].Per
	if name == "" {
		return nil
	}
	per := d.FieldIndex([]byte(name))
	if per < 0 {
		return errNoField("PER", name)
	}
	switch f := &d.Fields[per]; {
	case !f.Writable():
		return f.errIs(f.source(), "cannot follow PER")
	case f.Type != number.Int && f.Type != number.Text:
		return f.errIs(f.TypeName(), "cannot follow PER, which needs TEXT or INT")
	}
	return nil
}

func (d *Definition) checkQualify() error {
	if d.Qualify.Field == "" {
		return nil
	}
	i := d.FieldIndex([]byte(d.Qualify.Field))
	switch {
	case i < 0:
		return errNoField("QUALIFY", d.Qualify.Field)
	case d.Fields[i].Type == number.Text:
		return d.Fields[i].errIs("TEXT", "cannot be in QUALIFY, which needs a number")
	}
	return nil
}

// roles returns the arguments that give d's fields their roles.
func (d *Definition) roles() (args []string) {
	for _, f := range d.Fields {
		if f.Computed() {
			args = append(args, "LET", f.Name, f.Let.text)
		}
		if f.Group {
			args = append(args, "GROUP", f.Name)
		}
		if f.Filled() {
			args = append(args, "SIZE", fmt.Sprint(f.Size))
		}
		if f.Per != "" {
			args = append(args, "PER", f.Per)
		}
		if f.Profile {
			args = append(args, "PROFILE", f.Name)
		}
		if f.Name == d.Qualify.Field {
			args = append(args, "QUALIFY", f.Name, f.Format(d.Qualify.Least))
		}
	}
	return args
}
