package web

import (
	"math/big"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/http/standings"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A column shows a field, or a term that is a ratio.
type column struct {
	Name, Class, Arrow string
	field, divisor     int // in the table's rows; the divisor is -1 for a field
}

// A layout says what a page shows of a table's rows.
type layout struct {
	columns []column
	name    int // the field that stands for the member's name, or -1
}

// layoutOf leaves out the columns that an address names and the view lacks, as a
// view of teams lacks most.
func layoutOf(t *standings.Table, at address) layout {
	l, all := layout{name: fieldIndex(t.Fields, at.name)}, columnsOf(t)
	for _, name := range at.columnNames() {
		if i := slices.IndexFunc(all, func(c column) bool { return c.Name == name }); i >= 0 {
			l.columns, all = append(l.columns, all[i]), slices.Delete(all, i, i+1)
		}
	}
	if l.columns == nil {
		l.columns = slices.DeleteFunc(all, func(c column) bool { return c.Name == at.name && c.Arrow == "" })
	}
	l.columns[max(0, slices.IndexFunc(l.columns, func(c column) bool { return c.Arrow != "" }))].Class = "lead"
	return l
}

func (at address) columnNames() []string {
	return strings.FieldsFunc(at.columns, func(r rune) bool { return r == ',' || r == ' ' })
}

// checkColumns refuses an address that names a field which none of the definitions has.
func (at address) checkColumns(definitions ...*boarddef.Definition) error {
	known := []string{""}
	for _, d := range definitions {
		for _, field := range d.Fields {
			known = append(known, field.Name)
		}
		for _, term := range d.Terms {
			known = append(known, d.TermName(term))
		}
	}
	for _, name := range append(at.columnNames(), at.name) {
		if !slices.Contains(known, name) {
			return fault.Invalid("columns and name take fields, and this board has no field " + fault.Quote(name))
		}
	}
	return nil
}

// columnsOf puts the terms that order a table first, then its other fields.
func columnsOf(t *standings.Table) []column {
	var columns []column
	d := t.Definition
	for _, term := range d.Terms {
		c := column{Name: d.TermName(term), Class: "number", Arrow: "↑", field: fieldIndex(t.Fields, d.Fields[term.Field].Name), divisor: -1}
		if term.Desc {
			c.Arrow = "↓"
		}
		if term.Divisor >= 0 {
			c.divisor = fieldIndex(t.Fields, d.Fields[term.Divisor].Name)
		}
		if c.field < 0 || term.Divisor >= 0 && c.divisor < 0 {
			break // Teams have only the first terms.
		}
		columns = append(columns, c)
	}
	for i, field := range t.Fields {
		c := column{Name: field.Name, Class: "number", field: i, divisor: -1}
		if field.Type == number.Text {
			c.Class = "text"
		}
		if !slices.ContainsFunc(columns, func(term column) bool { return term.Name == c.Name }) {
			columns = append(columns, c)
		}
	}
	return columns
}

func fieldIndex(fields []boarddef.Field, name string) int {
	return slices.IndexFunc(fields, func(f boarddef.Field) bool { return f.Name == name })
}

// texts returns what the column shows in each of a table's rows: "" for no value.
func (c column) texts(t *standings.Table) []string {
	if c.divisor >= 0 {
		return c.ratios(t.Rows)
	}
	texts := make([]string, len(t.Rows))
	for i, r := range t.Rows {
		texts[i] = cellText(&t.Fields[c.field], r.Cells[c.field])
	}
	return texts
}

func cellText(field *boarddef.Field, cell standings.Cell) string {
	switch {
	case !cell.Set:
		return ""
	case field.Duration:
		return string(cell.AppendDuration(nil))
	case field.Group:
		return shownName(cell.String())
	}
	return shown(cell.String())
}

// ratios shows all rows with as many digits as it takes to tell neighbours apart.
func (c column) ratios(rows []standings.Row) []string {
	const leastDigits, mostDigits = 3, 40
	ratios, digits := make([]*big.Rat, len(rows)), leastDigits
	for i, r := range rows {
		if dividend, divisor := r.Cells[c.field], r.Cells[c.divisor]; dividend.Set && divisor.Set && divisor.Word > 0 {
			ratios[i] = new(big.Rat).Quo(exactly(dividend), exactly(divisor))
		}
	}
	for digits < mostDigits && !distinct(ratios, digits) {
		digits++
	}
	texts := make([]string, len(rows))
	for i, ratio := range ratios {
		if ratio != nil {
			texts[i] = ratio.FloatString(digits)
		}
	}
	return texts
}

// distinct reports whether neighbours that differ still do when they are rounded.
func distinct(ratios []*big.Rat, digits int) bool {
	for i := 1; i < len(ratios); i++ {
		if a, b := ratios[i-1], ratios[i]; a != nil && b != nil && a.Cmp(b) != 0 && a.FloatString(digits) == b.FloatString(digits) {
			return false
		}
	}
	return true
}

func exactly(cell standings.Cell) *big.Rat {
	value := new(big.Rat)
	value.SetString(cell.String()) // It cannot fail: the fields of a ratio are finite numbers.
	return value
}
