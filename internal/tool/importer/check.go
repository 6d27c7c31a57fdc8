package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
)

// mostListed bounds each list in a message.
const mostListed = 20

// Check reads the whole file and writes nothing. If the file has faults, the
// error lists them; if not, Messages gets notes on what will be left out.
func (im *Import) Check(ctx context.Context, file *os.File) error {
	if err := im.readDefinition(ctx); err != nil {
		return err
	}
	if err := im.open(file); err != nil {
		return err
	}
	records, bar, err := im.pass("checking")
	fields := len(im.definition.Fields)
	c := checker{records: records, named: make([]bool, fields), sums: make([]float64, fields)}
	if err == nil {
		err = c.run()
	}
	bar.Done()
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	for _, note := range c.notes() {
		if _, err := fmt.Fprintln(im.Messages, note); err != nil {
			return err
		}
	}
	return nil
}

// A checker gathers what can be said of a file only after all of it is read.
type checker struct {
	*records

	faults     []string
	faultCount int

	named      []bool   // for each field, whether a column has it
	skipped    []string // columns
	blank      int      // rows with a member only
	firstBlank int      // line

	commaInDoubt *sheet.Fault // applies if the file turns out to have decimal points
	sums         []float64    // of each field so far
	totals       *sheet.Fault // applies if no row follows
}

func (c *checker) run() error {
	if header := &c.reader.Header; header.Names != nil {
		c.seeColumns(header.Names)
	}
	for {
		rec, err := c.next()
		if errors.Is(err, io.EOF) {
			return c.verdict()
		} else if err != nil {
			return err
		}
		c.see(rec)
	}
}

func (c *checker) see(rec *record) {
	c.totals = nil
	for _, f := range rec.faults {
		c.report(f)
	}
	if rec.faults != nil {
		return
	}
	if rec.row.NewNames {
		c.seeColumns(rec.row.Names)
	}
	for column, name := range rec.row.Names {
		if name == "" && rec.row.Cells[column].Kind != sheet.Empty && len(c.skipped) <= mostListed {
			c.skip(fmt.Sprint("column ", column+1))
		}
	}
	if rec.isBlank() {
		c.blank++
		if c.blank == 1 {
			c.firstBlank = rec.row.Line
		}
	}
	for _, v := range rec.values {
		if t := c.im.definition.Fields[v.field].Type; t != number.Text {
			c.seeNumber(rec, v.field, number.Value{Word: v.word, Type: t})
		}
	}
}

func (c *checker) seeColumns(names []string) {
	for field, column := range c.layout.fields {
		c.named[field] = c.named[field] || column != absent
	}
	for column, name := range names {
		if name != "" && len(c.skipped) <= mostListed && !c.layout.uses(column) {
			c.skip(fault.Quote(name))
		}
	}
}

func (c *checker) skip(column string) {
	if !slices.Contains(c.skipped, column) {
		c.skipped = append(c.skipped, column)
	}
}

func (c *checker) seeNumber(rec *record, field int, n number.Value) {
	column := c.layout.fields[field]
	if c.notation.mark == ',' && c.commaInDoubt == nil {
		if text := inASCII(strings.TrimSpace(rec.row.Cells[column].Text)); hasTwoReadings(text) {
			c.commaInDoubt = rec.row.Fault(column, "the file has decimal points too, so "+errTwoReadings(text).Error())
		}
	}
	// A spreadsheet's row of totals would lead the ranking. Its name alone
	// does not give it away, since a member may be called Total.
	x, sum := n.Float(), c.sums[field]
	if sum != 0 && math.Abs(x-sum) <= math.Abs(sum)*1e-9 && mayBeTotals(rec) {
		c.totals = rec.row.Fault(column, "this is the sum of the rows above: remove the row of totals, or move it up if "+
			fault.Quote(rec.member)+" is a member")
	}
	c.sums[field] += x
}

// mayBeTotals goes by a row's name. A row that export gave a rank is a member.
func mayBeTotals(rec *record) bool {
	if isExported(rec.row.Names) && rec.row.Cells[0].Kind != sheet.Empty {
		return false
	}
	return slices.Contains(totalsLabels, fold(strings.TrimRight(rec.member, ":")))
}

var totalsLabels = []string{"total", "totals", "grandtotal", "sum", "summe", "gesamt", "totale", "итого", "合计", "总计", "合計", "합계"}

func (c *checker) report(f *sheet.Fault) {
	c.faultCount++
	if c.faultCount <= mostListed {
		c.faults = append(c.faults, f.Error())
	}
}

func (c *checker) verdict() error {
	if c.commaInDoubt != nil && c.notation.sawPoint {
		c.report(c.commaInDoubt)
	}
	if c.totals != nil {
		c.report(c.totals)
	}
	switch {
	case c.faultCount > mostListed:
		return fmt.Errorf("the file has %d faults, and these are the first:\n%s", c.faultCount, strings.Join(c.faults, "\n"))
	case c.faultCount > 0:
		return fmt.Errorf("the file has %s:\n%s", plural(c.faultCount, "fault"), strings.Join(c.faults, "\n"))
	case !slices.Contains(c.named, true) && c.im.Team == "":
		return fmt.Errorf("no line has any of the fields %s", list(c.im.fieldNames()))
	}
	return nil
}

func (c *checker) notes() []string {
	var notes, unnamed []string
	if line := c.reader.Header.Line; line > 1 {
		notes = append(notes, fmt.Sprintf("Skipped %s above the header.", plural(line-1, "line")))
	}
	if c.skipped != nil {
		notes = append(notes, "Skipped columns: "+join(c.skipped)+".")
	}
	for field, name := range c.im.fieldNames() {
		if !c.named[field] {
			unnamed = append(unnamed, name)
		}
	}
	if unnamed != nil {
		notes = append(notes, "Fields without a column, left as they are: "+list(unnamed)+".")
	}
	if c.blank > 0 {
		notes = append(notes, fmt.Sprintf("Skipped %s with a member but no value, the first on line %d.", plural(c.blank, "row"), c.firstBlank))
	}
	return notes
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
