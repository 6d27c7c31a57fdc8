package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
)

// FieldPrefix before a column's name says that the column is that field. It
// tells a field called rank or member from the rank and the member.
const FieldPrefix = "field:"

const absent = -1

// A layout has the column of each thing that is imported, or absent.
type layout struct {
	member, team, at int
	fields           []int // in the board's order
	derived          []int // the columns of computed and filled fields, which are absent from fields
}

func (l *layout) hasFields() bool {
	return slices.ContainsFunc(l.fields, func(column int) bool { return column != absent })
}

func (l *layout) uses(column int) bool {
	return column == l.member || column == l.team || column == l.at || slices.Contains(l.fields, column) || slices.Contains(l.derived, column)
}

// layOut matches the names of a row's columns to the import. A name that is
// spelled exactly goes before one that differs in letter case or spacing. If
// a match is in doubt, it returns the likeliest layout and a fault.
func (im *Import) layOut(row *sheet.Row) (layout, *sheet.Fault) {
	m := newMatcher(row)
	fields := im.definition.Fields
	l := layout{member: m.find(im.Member), team: absent, at: m.find(im.At), fields: make([]int, len(fields))}
	for i, field := range fields {
		l.fields[i] = m.find(im.Columns[field.Name])
	}
	m.withdraw(l.member)
	if im.Team != "" {
		l.team = m.find(im.Team) // a field may take this column too
	}
	for _, column := range l.fields {
		m.withdraw(column)
	}
	for i, field := range fields {
		if im.Columns[field.Name] != "" {
			continue
		}
		column := m.only(m.exact, FieldPrefix+field.Name)
		if column == absent {
			column = m.only(m.exact, field.Name)
		}
		l.fields[i] = column
		m.withdraw(column)
	}
	for i, field := range fields {
		if l.fields[i] != absent || im.Columns[field.Name] != "" {
			continue
		}
		column := m.only(m.folded, fold(field.Name))
		if other := slices.Index(l.fields, column); column != absent && other >= 0 {
			m.doubt = row.Fault(column, fmt.Sprintf("this could be the field %s or %s: spell it exactly",
				fault.Quote(fields[other].Name), fault.Quote(field.Name)))
		}
		l.fields[i] = column
	}
	for i, column := range l.fields {
		if column != absent && !fields[i].Writable() {
			l.fields[i], l.derived = absent, append(l.derived, column)
		}
	}
	return l, m.doubt
}

// A matcher finds columns by name. A column without a name is never found.
type matcher struct {
	row           *sheet.Row
	exact, folded []string
	doubt         *sheet.Fault
}

func newMatcher(row *sheet.Row) *matcher {
	m := &matcher{row: row, exact: slices.Clone(row.Names), folded: make([]string, len(row.Names))}
	for i, name := range row.Names {
		if isExported(row.Names) && i >= 2 && slices.Contains(row.Names[:2], name) {
			m.exact[i] = FieldPrefix + name
		}
		m.folded[i] = fold(m.exact[i])
	}
	return m
}

// isExported reports whether columns start as export prints them.
func isExported(names []string) bool {
	return len(names) > 2 && names[0] == "rank" && names[1] == "member"
}

func (m *matcher) find(name string) int {
	if column := m.only(m.exact, name); column != absent {
		return column
	}
	return m.only(m.folded, fold(name))
}

// only returns the index of name in names, and is in doubt if there are two.
func (m *matcher) only(names []string, name string) int {
	first := slices.Index(names, name)
	if first < 0 || name == "" {
		return absent
	}
	if next := slices.Index(names[first+1:], name); next >= 0 {
		m.doubt = m.row.Fault(first+1+next, fmt.Sprintf("column %d has the same name", first+1))
	}
	return first
}

// withdraw keeps a column from being found again.
func (m *matcher) withdraw(column int) {
	if column != absent {
		m.exact[column], m.folded[column] = "", ""
	}
}

// fold makes "Lap Time", "lapTime" and "lap_time" the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKC.String(name))
}
