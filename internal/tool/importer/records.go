package importer

import (
	"errors"
	"fmt"
	"io"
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
	values       []value
	faults       []*sheet.Fault // if there are any, the rest is not to be used
}

// A value is what a record writes to one field.
type value struct {
	field int
	text  string
	word  int64 // of a number
}

// records reads a file as records.
type records struct {
	im       *Import
	reader   *sheet.Reader
	layout   layout
	doubt    *sheet.Fault // about the layout
	notation notation
	record   record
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
	if header := &reader.Header; header.Names != nil {
		r.layout, r.doubt = im.layOut(header)
		if r.doubt != nil {
			return nil, r.doubt
		}
		if im.Team != "" && r.layout.team == absent {
			return nil, &sheet.Fault{Line: header.Line, Cause: "the header has no column " + fault.Quote(im.Team) + " for --team"}
		}
	}
	return r, nil
}

func (im *Import) errNoHeader(nearest []string) error {
	message := fmt.Sprintf("found no header: it needs the column %s (--member names another) and at least one of the fields %s",
		fault.Quote(im.Member), list(im.fieldNames()))
	if nearest != nil {
		message += "; the nearest line has " + list(nearest)
	} else {
		message += "; no line has columns set off by commas, semicolons or tabs"
	}
	return errors.New(message)
}

func (im *Import) fieldNames() []string {
	var names []string
	for _, field := range im.definition.Fields {
		names = append(names, field.Name)
	}
	return names
}

// next returns the next record, which is valid until the next call, or io.EOF.
func (r *records) next() (*record, error) {
	row, err := r.reader.Read()
	rec := &r.record
	*rec = record{row: row, values: rec.values[:0]}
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
	for field, column := range r.layout.fields {
		if column == absent || rec.row.Cells[column].Kind == sheet.Empty {
			continue
		}
		if t := r.im.definition.Fields[field].Type; t == number.Text {
			rec.values = append(rec.values, value{field: field, text: rec.text(column, boarddef.MaxText)})
		} else if text, word, err := r.number(rec.row.Cells[column], t); err != nil {
			rec.refuse(column, err.Error())
		} else if text != "" {
			rec.values = append(rec.values, value{field, text, word})
		}
	}
}

// number returns a cell's number, or no text if the cell has only spaces.
func (r *records) number(cell sheet.Cell, t number.Type) (text string, word int64, err error) {
	text = strings.TrimSpace(cell.Text)
	if text == "" {
		return "", 0, nil
	}
	if cell.Kind == sheet.Text {
		text, err = r.notation.plain(text, t)
		if err != nil {
			return "", 0, err
		}
	}
	switch word, fit := t.Parse([]byte(text)); {
	case len(text) > boarddef.MaxText:
		return "", 0, fmt.Errorf("%s is too long for a number", fault.Quote(cell.Text))
	case fit == number.Fits:
		return text, word, nil
	case fit == number.TooPrecise:
		return "", 0, fmt.Errorf("the field is %s and cannot hold %s without rounding", t, fault.Quote(cell.Text))
	case fit == number.TooLarge:
		return "", 0, fmt.Errorf("%s is out of the range of %s", fault.Quote(cell.Text), t)
	}
	return "", 0, fmt.Errorf("%s is not a number", fault.Quote(cell.Text))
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

// isBlank reports whether the record has nothing to write.
func (rec *record) isBlank() bool { return len(rec.values) == 0 && rec.team == "" }
