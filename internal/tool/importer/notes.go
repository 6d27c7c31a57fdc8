package importer

import (
	"fmt"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// notes says what of a good file is left out, or is not taken as typed.
func (c *checker) notes() (notes []string) {
	note := func(format string, words ...any) { notes = append(notes, fmt.Sprintf(format, words...)) }
	if line := c.reader.Header.Line; line > 1 {
		note("Skipped %s above the header.", plural(line-1, "line"))
	}
	if c.skipped != nil {
		note("Skipped columns: %s.", join(c.skipped))
	}
	if c.derived != nil {
		note("Skipped columns of fields that the board computes or fills: %s.", list(c.derived))
	}
	var unnamed []string
	for i, field := range c.im.definition.Fields {
		if !c.named[i] && field.Writable() {
			unnamed = append(unnamed, field.Name)
		}
		if sign := c.units[i].sign; sign != "" {
			note("Read the numbers of %s without their sign %s.", fault.Quote(field.Name), fault.Quote(sign))
		}
	}
	if unnamed != nil {
		note("Fields without a column, left as they are: %s.", list(unnamed))
	}
	if t := c.blank; t.rows > 0 {
		note("Skipped %s with a member but no value, the first on line %d.", plural(t.rows, "row"), t.line)
	}
	if t := c.rowless; t.rows > 0 {
		note("Made no row from %s with only a team or a profile, the first on line %d.", plural(t.rows, "line"), t.line)
	}
	if t := c.unadded; t.rows > 0 {
		note("In %s a cell has no number to add, the first for %s on line %d. A member that has a sum keeps it, and is not listed last.",
			plural(t.rows, "row"), fault.Quote(t.member), t.line)
	}
	if t := c.late; t.rows > 0 {
		note("PERIOD %s skips %s whose period is final or beyond RETAIN, the first on line %d.", c.lateFor, plural(t.rows, "row"), t.line)
	}
	if t := c.rounded; t.rows > 0 {
		note("Warning: in %s the member looks like a long number that a spreadsheet has rounded, such as %s on line %d. "+
			"Its digits are lost: format that column as text before the numbers are entered.", plural(t.rows, "row"), fault.Quote(t.member), t.line)
	}
	return notes
}

// A Result is what an import has written.
type Result struct {
	Rows int
	// Members is how many different ones those rows have. It is known if there are Repeats.
	Members int
	Repeats []Repeat // the first few
}

// String returns the lines that report an import.
func (r Result) String() string {
	report := fmt.Sprintln("Rows imported:", r.Rows)
	if len(r.Repeats) == 0 {
		return report
	}
	var examples []string
	for _, repeat := range r.Repeats {
		examples = append(examples, fmt.Sprintf("%s (lines %d and %d)", fault.Quote(repeat.Member), repeat.FirstLine, repeat.Line))
	}
	return report + fmt.Sprintf("Members: %d, since %s repeated a member, such as %s\n",
		r.Members, plural(r.Rows-r.Members, "row"), strings.Join(examples, ", "))
}

func list(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fault.Quote(name)
	}
	return join(quoted)
}

func join(items []string) string {
	if len(items) > mostListed {
		return strings.Join(items[:mostListed], ", ") + " and more"
	}
	return strings.Join(items, ", ")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
