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
	s := survey{records: records, named: make([]bool, fields), sums: make([]float64, fields)}
	if err == nil {
		err = s.run()
	}
	bar.Done()
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	for _, note := range s.notes() {
		if _, err := fmt.Fprintln(im.Messages, note); err != nil {
			return err
		}
	}
	return nil
}

// A survey gathers what can be said of a file only after all of it is read.
type survey struct {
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

func (s *survey) run() error {
	if header := &s.reader.Header; header.Names != nil {
		s.seeColumns(header.Names)
	}
	for {
		rec, err := s.next()
		if errors.Is(err, io.EOF) {
			return s.verdict()
		} else if err != nil {
			return err
		}
		s.see(rec)
	}
}

func (s *survey) see(rec *record) {
	s.totals = nil
	for _, f := range rec.faults {
		s.report(f)
	}
	if rec.faults != nil {
		return
	}
	if rec.row.NewNames {
		s.seeColumns(rec.row.Names)
	}
	for column, name := range rec.row.Names {
		if name == "" && rec.row.Cells[column].Kind != sheet.Empty && len(s.skipped) <= mostListed {
			s.skip(fmt.Sprint("column ", column+1))
		}
	}
	if rec.isBlank() {
		s.blank++
		if s.blank == 1 {
			s.firstBlank = rec.row.Line
		}
	}
	for _, v := range rec.values {
		if t := s.im.definition.Fields[v.field].Type; t != number.Text {
			s.seeNumber(rec, v.field, number.Value{Word: v.word, Type: t})
		}
	}
}

func (s *survey) seeColumns(names []string) {
	for field, column := range s.layout.fields {
		s.named[field] = s.named[field] || column != absent
	}
	for column, name := range names {
		if name != "" && len(s.skipped) <= mostListed && !s.layout.uses(column) {
			s.skip(fault.Quote(name))
		}
	}
}

func (s *survey) skip(column string) {
	if !slices.Contains(s.skipped, column) {
		s.skipped = append(s.skipped, column)
	}
}

func (s *survey) seeNumber(rec *record, field int, n number.Value) {
	column := s.layout.fields[field]
	if s.notation.mark == ',' && s.commaInDoubt == nil {
		if text := inASCII(strings.TrimSpace(rec.row.Cells[column].Text)); hasTwoReadings(text) {
			s.commaInDoubt = rec.row.Fault(column, "the file has decimal points too, so "+errTwoReadings(text).Error())
		}
	}
	// A spreadsheet's row of totals would lead the ranking. Its name alone
	// does not give it away, since a member may be called Total.
	x, sum := n.Float(), s.sums[field]
	if sum != 0 && math.Abs(x-sum) <= math.Abs(sum)*1e-9 && mayBeTotals(rec) {
		s.totals = rec.row.Fault(column, "this is the sum of the rows above: remove the row of totals, or move it up if "+
			fault.Quote(rec.member)+" is a member")
	}
	s.sums[field] += x
}

// mayBeTotals goes by a row's name. A row that export gave a rank is a member.
func mayBeTotals(rec *record) bool {
	if isExported(rec.row.Names) && rec.row.Cells[0].Kind != sheet.Empty {
		return false
	}
	return slices.Contains(totalsLabels, fold(strings.TrimRight(rec.member, ":")))
}

var totalsLabels = []string{"total", "totals", "grandtotal", "sum", "summe", "gesamt", "totale", "итого", "合计", "总计", "合計", "합계"}

func (s *survey) report(f *sheet.Fault) {
	s.faultCount++
	if s.faultCount <= mostListed {
		s.faults = append(s.faults, f.Error())
	}
}

func (s *survey) verdict() error {
	if s.commaInDoubt != nil && s.notation.sawPoint {
		s.report(s.commaInDoubt)
	}
	if s.totals != nil {
		s.report(s.totals)
	}
	switch {
	case s.faultCount > mostListed:
		return fmt.Errorf("the file has %d faults, and these are the first:\n%s", s.faultCount, strings.Join(s.faults, "\n"))
	case s.faultCount > 0:
		return fmt.Errorf("the file has %s:\n%s", plural(s.faultCount, "fault"), strings.Join(s.faults, "\n"))
	case !slices.Contains(s.named, true) && s.im.Team == "":
		return fmt.Errorf("no line has any of the fields %s", list(s.im.fieldNames()))
	}
	return nil
}

func (s *survey) notes() []string {
	var notes, unnamed []string
	if line := s.reader.Header.Line; line > 1 {
		notes = append(notes, fmt.Sprintf("Skipped %s above the header.", plural(line-1, "line")))
	}
	if s.skipped != nil {
		notes = append(notes, "Skipped columns: "+join(s.skipped)+".")
	}
	for field, name := range s.im.fieldNames() {
		if !s.named[field] {
			unnamed = append(unnamed, name)
		}
	}
	if unnamed != nil {
		notes = append(notes, "Fields without a column, left as they are: "+list(unnamed)+".")
	}
	if s.blank > 0 {
		notes = append(notes, fmt.Sprintf("Skipped %s with a member but no value, the first on line %d.", plural(s.blank, "row"), s.firstBlank))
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
