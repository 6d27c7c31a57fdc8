// Package sheet reads and writes tables as files: CSV, TSV and JSON Lines. It
// knows nothing of boards. Whatever bytes a Writer puts in a cell, a Reader
// gives back.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// headSize is how much of a file is examined to find its format and header.
const headSize = 256 << 10

// A Cell is one value of a row.
type Cell struct {
	Text string
	Kind Kind
}

// A Kind says what a cell holds.
type Kind uint8

// The kinds of cell.
const (
	Empty  Kind = iota // an empty cell, or JSON's null
	Text               // anything a person typed, the empty text too
	Number             // a JSON number, which has only one reading
	Nested             // a JSON array or object
)

// A Row is a line of a table that is not empty. It has a cell for each name.
type Row struct {
	Line  int
	Names []string
	Cells []Cell
	// NewNames is set on the first row, and on a row of JSON Lines whose keys
	// are not those of the row before.
	NewNames bool
}

// A Fault is something wrong at one place in a file.
type Fault struct {
	Line   int
	Column int    // counted from 1; 0 stands for the whole line
	Name   string // of the column, if it has one
	Cause  string
}

func (f *Fault) Error() string {
	place := fmt.Sprintf("line %d", f.Line)
	if f.Column > 0 {
		place += fmt.Sprintf(", column %d", f.Column)
	}
	if f.Name != "" {
		place += " " + fault.Quote(f.Name)
	}
	return place + ": " + f.Cause
}

// Fault returns a fault in the cell with the given index or, for -1, in the whole row.
func (r *Row) Fault(cell int, cause string) *Fault {
	f := &Fault{Line: r.Line, Column: cell + 1, Cause: cause}
	if 0 <= cell && cell < len(r.Names) {
		f.Name = r.Names[cell]
	}
	return f
}

// Options say how to read a file.
type Options struct {
	// Encoding names the text encoding as web pages do; the default is UTF-8.
	// A byte-order mark overrides it.
	Encoding string
	// IsHeader tells the header of a CSV or TSV file from a title above it.
	IsHeader func(names []string) bool
}

// ErrNoHeader means that IsHeader accepted none of the file's first lines.
var ErrNoHeader = errors.New("no header")

// A Reader reads the rows of a file.
type Reader struct {
	// Separator is what sets off the cells, or 0 for JSON Lines.
	Separator rune
	// Header has the names of the columns and their line; JSON Lines have none.
	Header Row

	lines   *lines
	parse   func(*Row) error
	row     Row      // being parsed
	last    Row      // as Read returned it
	keys    []string // of the present line of JSON
	decoded bool     // from an encoding other than UTF-8
	stopped bool
}

// NewReader tells the format of a file from its start, and reads its header.
func NewReader(file io.Reader, options Options) (*Reader, error) {
	fallback := encoding.Nop // UTF-8 is checked, not repaired
	if options.Encoding != "" {
		named, err := htmlindex.Get(options.Encoding)
		if err != nil {
			return nil, fmt.Errorf("unknown --encoding %s: try a name such as windows-1252, gbk or shift_jis",
				fault.Quote(options.Encoding))
		}
		if named != unicode.UTF8 {
			fallback = named
		}
	}
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(fallback.NewDecoder())), headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	r := &Reader{lines: newLines(text), decoded: fallback != encoding.Nop}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case start[0] == '{':
		r.parse = r.parseJSON
		return r, nil
	case start[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(start[1:]), []byte("{")):
		return nil, errors.New("the file is one JSON array, not JSON Lines: convert it with jq -c '.[]'")
	}
	if err := r.startSeparated(head, options.IsHeader); err != nil {
		return nil, err
	}
	return r, nil
}

// Read returns the next row, which is valid until the next call, or io.EOF.
// Reading may go on after a *Fault. If the fault has made the rest of the file
// unintelligible, io.EOF follows it.
func (r *Reader) Read() (*Row, error) {
	for !r.stopped {
		r.row.Cells = r.row.Cells[:0]
		if err := r.parse(&r.row); err != nil {
			return nil, err
		}
		for _, cell := range r.row.Cells {
			if cell.Kind != Empty {
				r.last, r.row.NewNames = r.row, false
				return &r.last, nil
			}
		}
	}
	return nil, io.EOF
}

// stop ends the reading at a fault.
func (r *Reader) stop(err error) error {
	r.stopped = true
	return err
}

// garbled reports whether text was saved in another encoding than it was read in.
func (r *Reader) garbled(text string) bool {
	return !utf8.ValidString(text) || r.decoded && strings.ContainsRune(text, utf8.RuneError)
}

func (r *Reader) wrongEncoding() string {
	if r.decoded {
		return "the text is not in the encoding that --encoding names"
	}
	return "the text is not UTF-8: name its encoding with --encoding (such as windows-1252, gbk or utf-16), " +
		"or save the file as CSV UTF-8"
}
