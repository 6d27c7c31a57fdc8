package importer

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A record is a row of the file, made ready for the board.
type record struct {
	row          *sheet.Row
	member, team string
	at           string // in Unix milliseconds, or empty
	skippedBy    string // a kind of period that takes no write at that time
	amends       bool
	values       []value
	faults       []*sheet.Fault // if there are any, the rest is not to be used
}

// A value is what a record writes to one field.
type value struct {
	field         *boarddef.Field
	index, column int    // of the field in the board, and in the file
	text          string // as the server reads it
	unset         bool

	// These are set for a number.
	shown  string // as the file has it, less its unit
	number number.Value
}

// records reads a file as records.
type records struct {
	im       *Import
	reader   *sheet.Reader
	layout   layout
	doubt    *sheet.Fault // about the layout
	notation notation
	units    []unit // by field
	record   record
	// firstWord is the first cell that was not a number, but might be a word for --unset.
	firstWord string
}

func newRecords(im *Import, file io.Reader) (*records, error) {
	// The first line that has part of what a header needs, or else the first of several columns.
	var nearest, first []string
	reader, err := sheet.NewReader(file, sheet.Options{Encoding: im.Encoding, IsHeader: func(names []string) bool {
		l, _ := im.layOut(&sheet.Row{Names: names})
		hasMember, hasMore := l.member != absent, l.hasFields() || l.team != absent
		if nearest == nil && len(names) > 1 && (hasMember || hasMore) {
			nearest = names
		}
		if first == nil && len(names) > 1 {
			first = names
		}
		return hasMember && hasMore
	}})
	if errors.Is(err, sheet.ErrNoHeader) {
		if nearest == nil {
			nearest = first
		}
		err = im.errNoHeader(nearest)
	}
	if err != nil {
		return nil, err
	}
	r := &records{im: im, reader: reader, notation: newNotation(im.Decimal, reader.Separator)}
	r.units = make([]unit, len(im.definition.Fields))
	if header := &reader.Header; header.Names != nil {
		r.layout, r.doubt = im.layOut(header)
		if r.doubt != nil {
			return nil, r.doubt
		}
		if im.Team != "" && r.layout.team == absent {
			return nil, &sheet.Fault{Line: header.Line, Cause: "the header has no column " + fault.Quote(im.Team) + " for --team"}
		}
		if im.At != "" && r.layout.at == absent {
			return nil, &sheet.Fault{Line: header.Line, Cause: "the header has no column " + fault.Quote(im.At) + " for --at"}
		}
	}
	return r, nil
}

func (im *Import) errNoHeader(nearest []string) error {
	message := fmt.Sprintf("found no header: it needs the column %s (--member names another) and at least one of the fields %s (--column names another)",
		fault.Quote(im.Member), list(im.fieldNames()))
	if nearest != nil {
		message += "; the nearest line has " + list(nearest)
	} else {
		message += "; no line has columns set off by commas, semicolons, tabs or bars"
	}
	return errors.New(message)
}

// fieldNames lists the fields that can be written.
func (im *Import) fieldNames() []string {
	var names []string
	for _, field := range im.definition.Fields {
		if field.Writable() {
			names = append(names, field.Name)
		}
	}
	return names
}

// next returns the next record, which is valid until the next call, or io.EOF.
func (r *records) next() (*record, error) {
	row, err := r.reader.Read()
	rec := &r.record
	*rec = record{row: row, amends: r.im.Amend != "", values: rec.values[:0]}
	if err != nil {
		if f, ok := errors.AsType[*sheet.Fault](err); ok {
			rec.faults = append(rec.faults, f)
			return rec, nil
		}
		return nil, err
	}
	if row.NewNames {
		r.layout, r.doubt = r.im.layOut(row)
	}
	switch {
	case r.doubt != nil:
		rec.refuse(r.doubt.Column-1, r.doubt.Cause)
	case r.layout.member == absent:
		rec.refuse(absent, "the line has no key "+fault.Quote(r.im.Member)+" (--member names another)")
	default:
		r.fill(rec)
	}
	return rec, nil
}

func (r *records) fill(rec *record) {
	rec.member = rec.text(r.layout.member, board.MaxName)
	if rec.member == "" && rec.faults == nil {
		rec.refuse(r.layout.member, "the member is missing")
	}
	if r.layout.team != absent {
		rec.team = rec.text(r.layout.team, board.MaxName)
	}
	for i, column := range r.layout.fields {
		if column == absent || rec.row.Cells[column].Kind == sheet.Empty {
			continue
		}
		v, cell := value{field: &r.im.definition.Fields[i], index: i, column: column}, rec.row.Cells[column]
		var err error
		switch {
		case v.field.Type == number.Text:
			v.text = rec.text(column, textLimit(v.field))
		case strings.TrimSpace(cell.Text) == "":
			continue
		default:
			err = r.readNumber(&v, cell, rec.row.Line)
		}
		if word, ok := errors.AsType[notANumber](err); ok && r.firstWord == "" && abbreviation.MatchString(string(word)) {
			r.firstWord = string(word)
		}
		if err != nil {
			rec.refuse(column, err.Error())
		}
		rec.values = append(rec.values, v)
	}
	if r.im.At != "" && rec.makesRow() {
		r.readTime(rec)
	}
}

func textLimit(field *boarddef.Field) int {
	if field.Group {
		return boarddef.MaxGroupText
	}
	return boarddef.MaxText
}

// abbreviation matches such as DNF and N/A.
var abbreviation = regexp.MustCompile(`^(#?[A-Z][A-Za-z/.]{1,4}|n/a)$`)

// numbers yields the values that are numbers.
func (rec *record) numbers(yield func(*value) bool) {
	for i := range rec.values {
		if v := &rec.values[i]; v.shown != "" && !v.unset && !yield(v) {
			return
		}
	}
}

func (rec *record) text(column, limit int) string {
	cell := rec.row.Cells[column]
	if cell.Kind == sheet.Nested {
		rec.refuse(column, "an array or object is not a value")
	} else if len(cell.Text) > limit {
		rec.refuse(column, fmt.Sprintf("the text has %d bytes, and the limit is %d", len(cell.Text), limit))
	}
	return cell.Text
}

func (rec *record) refuse(column int, cause string) {
	rec.faults = append(rec.faults, rec.row.Fault(column, cause))
}

// makesRow reports whether the record gives its member a row. A profile alone does
// not, unless it is an amendment.
func (rec *record) makesRow() bool {
	return slices.ContainsFunc(rec.values, func(v value) bool { return !v.field.Profile || rec.amends })
}
