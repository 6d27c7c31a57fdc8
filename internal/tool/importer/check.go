package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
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
	if err := im.checkOptions(); err != nil {
		return err
	}
	if err := im.open(file); err != nil {
		return err
	}
	records, bar, err := im.pass("checking")
	fields := len(im.definition.Fields)
	c := checker{records: records, named: make([]bool, fields), totals: totalsFinder{sums: make([]sum, fields)}, members: newMemberCounter()}
	c.gaps = make([]gapFinder, fields)
	defer func() { c.members.file.discard() }()
	if err == nil {
		err = c.run()
	}
	bar.Done()
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	notes := c.notes()
	im.result.Members, im.result.Repeats, err = c.members.count()
	if err != nil {
		notes = append(notes, fmt.Sprintf("Could not look for members with several rows: %v.", err))
	}
	for _, note := range notes {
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

	named   []bool   // for each field, whether a column has it
	skipped []string // columns
	derived []string // columns of computed and filled fields
	blank   tally    // rows with a member only
	rowless tally    // rows that give a member only a team or a profile
	rounded tally    // members that look like rounded numbers
	unadded tally    // rows with a cell that stands for no number, where numbers are added
	late    tally    // rows that the kind of period lateFor skips
	lateFor string

	commaInDoubt *sheet.Fault // applies if the file turns out to have decimal points
	totals       totalsFinder
	gaps         []gapFinder // by field
	members      *memberCounter
}

// A tally counts rows of some kind, and remembers the first.
type tally struct {
	rows, line int
	member     string
}

func (t *tally) add(rec *record) {
	if t.rows == 0 {
		t.line, t.member = rec.row.Line, rec.member
	}
	t.rows++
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
	switch {
	case rec.makesRow():
		c.members.add(rec.member, rec.row.Line)
	case rec.team != "" || len(rec.values) > 0:
		c.rowless.add(rec)
	default:
		c.blank.add(rec)
	}
	c.lateFor = cmp.Or(c.lateFor, rec.skippedBy)
	if rec.skippedBy != "" && rec.skippedBy == c.lateFor {
		c.late.add(rec)
	}
	if slices.ContainsFunc(rec.values, func(v value) bool { return v.unset && c.im.adds(v.field) }) {
		c.unadded.add(rec)
	}
	if strings.Contains(rec.member, "E+") && roundedNumber.MatchString(rec.member) {
		c.rounded.add(rec)
	}
	for v := range rec.numbers {
		if c.notation.mark == ',' && c.commaInDoubt == nil && hasTwoReadings(v.shown) {
			c.commaInDoubt = rec.row.Fault(v.column, "the file has decimal points too, so "+errTwoReadings(v.shown).Error())
		}
		if v.field.Duration && c.im.Mode != Add {
			c.gaps[v.index].see(rec, v)
		}
	}
	c.totals.see(rec)
}

// roundedNumber matches what a spreadsheet makes of a long ID, such as 7.65612E+16.
var roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

func (c *checker) seeColumns(names []string) {
	for field, column := range c.layout.fields {
		c.named[field] = c.named[field] || column != absent
	}
	for _, column := range c.layout.derived {
		if len(c.derived) <= mostListed && !slices.Contains(c.derived, names[column]) {
			c.derived = append(c.derived, names[column])
		}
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
	for _, f := range c.totals.faults() {
		c.report(f)
	}
	for i := range c.gaps {
		if f := c.gaps[i].fault(); f != nil {
			c.report(f)
		}
	}
	faults := strings.Join(c.faults, "\n")
	if c.firstWord != "" {
		faults += "\nto list such a row last, add --unset " + c.firstWord
	}
	switch {
	case c.faultCount > mostListed:
		return fmt.Errorf("the file has %d faults, and these are the first:\n%s", c.faultCount, faults)
	case c.faultCount > 0:
		return fmt.Errorf("the file has %s:\n%s", plural(c.faultCount, "fault"), faults)
	case !slices.Contains(c.named, true) && c.im.Team == "":
		return fmt.Errorf("no line has any of the fields %s", list(c.im.fieldNames()))
	}
	for i, field := range c.im.definition.Fields {
		if column := c.im.Columns[field.Name]; column != "" && !c.named[i] {
			return fmt.Errorf("the file has no column %s, which --column names", fault.Quote(column))
		}
	}
	return nil
}
