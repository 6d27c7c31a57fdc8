package sheet

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxTitle is how many lines of text may stand above the header.
const maxTitle = 100

// paddedQuote matches a quoted cell, spaces, and the cell's end. Package csv
// takes such a cell to go on, so it is refused, with a cause of its own.
var paddedQuote = regexp.MustCompile(`("(?:[^"]|"")*")\p{Zs}+([,;\t|]|$)`)

// separatorLine matches the first line by which Excel lets a file name its separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"])"?[,;\t]*$`)

const spaceAfterQuote = "a space follows a cell's closing quote: remove it"

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return line
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(text)
	c.Comma = separator
	c.FieldsPerRecord = -1
	c.ReuseRecord = true
	c.LazyQuotes = true                              // as in: Al "Ace" Lee; separated.closed finds quotes left open
	c.TrimLeadingSpace = !unicode.IsSpace(separator) // it would take the tabs of empty cells too
	return c
}

// startSeparated finds the header in the head of the file and reads up to it.
func (r *Reader) startSeparated(head []byte, isHeader func([]string) bool) error {
	top := newLines(bytes.NewReader(head))
	for len(top.starts) <= maxTitle && top.next() == nil {
		continue
	}
	separators := ",;\t|"
	if named := separatorLine.FindSubmatch(firstLine(top.text)); named != nil {
		separators = string(named[1])
	}
	for i := range top.starts {
		text := top.from(i, 0)
		if separator, ok := headerSeparator(text, separators, isHeader); ok {
			return r.readHeader(top.firstLine()+i, separator)
		}
		if _, ok := headerSeparator(paddedQuote.ReplaceAll(firstLine(text), []byte("$1$2")), separators, isHeader); ok {
			return &Fault{Line: top.firstLine() + i, Cause: spaceAfterQuote}
		}
	}
	return r.whyNoHeader(top)
}

// headerSeparator returns the separator with which text starts with a header.
func headerSeparator(text []byte, separators string, isHeader func([]string) bool) (rune, bool) {
	for _, separator := range separators {
		if names, err := newCSV(bytes.NewReader(text), separator).Read(); err == nil && isHeader(names) {
			return separator, true
		}
	}
	return 0, false
}

// whyNoHeader looks among a file's first lines for a cause that the user may not suspect.
func (r *Reader) whyNoHeader(top *lines) error {
	// A head that is cut short may end inside a character, so its last line is not judged.
	for i := range max(len(top.starts)-1, min(len(top.starts), 1)) {
		line := firstLine(top.from(i, 0))
		if r.garbled(string(line)) || bytes.IndexByte(line, 0) >= 0 {
			return &Fault{Line: top.firstLine() + i, Cause: r.wrongEncoding()}
		}
		if bytes.HasPrefix(line, []byte("{")) && json.Valid(line) {
			return &Fault{Line: top.firstLine(), Cause: "JSON Lines have no title or comment: remove what stands above the first object"}
		}
	}
	return ErrNoHeader
}

func (r *Reader) readHeader(line int, separator rune) error {
	for r.lines.number < line-1 && r.lines.scanner.Scan() {
		r.lines.number++
	}
	s := &separated{Reader: r, csv: newCSV(r.lines, separator)}
	if err := s.readCells(&r.Header); err != nil {
		return err
	}
	for _, cell := range r.Header.Cells {
		r.Header.Names = append(r.Header.Names, strings.TrimSpace(cell.Text))
	}
	r.Separator, r.parse = separator, s.parseRow
	r.row = Row{Names: r.Header.Names, NewNames: true}
	return nil
}

// separated parses the rows of a CSV or TSV file.
type separated struct {
	*Reader
	csv    *csv.Reader
	quoted []byte // scratch
}

// parseRow reads a row and fits it to the header. Spreadsheets leave out empty
// cells at the end of a row, but a line without any separator is no row.
func (s *separated) parseRow(row *Row) error {
	if err := s.readCells(row); err != nil {
		return err
	}
	width := len(row.Names)
	if len(row.Cells) == 1 && row.Cells[0].Kind != Empty {
		return &Fault{Line: row.Line, Cause: fmt.Sprintf("the line has no %q, and the header has %d columns", s.Separator, width)}
	}
	for len(row.Cells) < width {
		row.Cells = append(row.Cells, Cell{})
	}
	if extra := slices.IndexFunc(row.Cells[width:], func(c Cell) bool { return c.Kind != Empty }); extra >= 0 {
		return row.Fault(width+extra, fmt.Sprintf("the header has only %d columns: a cell that holds a %q needs quotes", width, s.Separator))
	}
	row.Cells = row.Cells[:width]
	return nil
}

func (s *separated) readCells(row *Row) error {
	s.lines.startRow()
	texts, err := s.csv.Read()
	if err != nil {
		return s.stop(err)
	}
	row.Line = s.lines.firstLine()
	anyQuote := bytes.IndexByte(s.lines.text, '"') >= 0
	for i, text := range texts {
		switch {
		case s.garbled(text):
			return s.stop(row.Fault(i, s.wrongEncoding()))
		case !anyQuote || !bytes.HasPrefix(s.typed(i), []byte(`"`)):
			text = strings.TrimSpace(text)
		case !s.closed(i, text):
			return s.stop(row.Fault(i, s.whyOpen(i)))
		}
		text = withoutFormula(text)
		if text == "" {
			row.Cells = append(row.Cells, Cell{})
		} else {
			row.Cells = append(row.Cells, Cell{unescape(text), Text})
		}
	}
	return nil
}

// typed returns the present row from the start of a cell on, as it is in the file.
func (s *separated) typed(cell int) []byte {
	first, _ := s.csv.FieldPos(0)
	line, column := s.csv.FieldPos(cell)
	return s.lines.from(line-first, column-1)
}

// closed reports whether a quoted cell was well formed. One that was not has
// run on into the cells and rows after it.
func (s *separated) closed(cell int, text string) bool {
	s.quoted = appendQuoted(s.quoted[:0], text)
	return bytes.HasPrefix(s.typed(cell), s.quoted)
}

// whyOpen names the fault of a cell that is not closed.
func (s *separated) whyOpen(cell int) string {
	if at := paddedQuote.FindIndex(firstLine(s.typed(cell))); at != nil && at[0] == 0 {
		return spaceAfterQuote
	}
	return `a cell that starts with a quote must end with one, and have "" for each quote inside`
}
