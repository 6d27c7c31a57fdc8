package sheet

import (
	"bufio"
	"io"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/jsontext"
)

// A Format is a kind of file that a Writer writes.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// A Writer writes rows. It buffers them until Flush.
type Writer struct {
	out    *bufio.Writer
	format Format
	keys   [][]byte // the names as JSON, each with its colon
}

// NewWriter starts a table with the given columns.
func NewWriter(out io.Writer, format Format, names []string) (*Writer, error) {
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10), format: format}
	header := make([]Cell, len(names))
	for i, name := range names {
		header[i] = Cell{name, Text}
		w.keys = append(w.keys, append(jsontext.Append(nil, name), ':'))
	}
	if format == JSONLines {
		return w, nil
	}
	return w, w.Write(header)
}

// Write adds a row with a cell for each column. In JSON Lines, the text of a
// Number must be a JSON number.
func (w *Writer) Write(cells []Cell) error {
	line := w.out.AvailableBuffer()
	if w.format == JSONLines {
		line = w.appendObject(line, cells)
	} else {
		line = appendCSV(line, cells)
	}
	_, err := w.out.Write(append(line, '\n'))
	return err
}

// Flush writes out the rows that are still buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

// appendCSV quotes more than encoding/csv would: spaces at the end of a cell,
// which a Reader trims unless they are quoted, and every separator.
func appendCSV(line []byte, cells []Cell) []byte {
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		text := cell.Text
		if cell.Kind == Text {
			text = escape(text)
		}
		if strings.ContainsAny(text, ",;\t\n\"") || text != strings.TrimSpace(text) {
			line = appendQuoted(line, text)
		} else {
			line = append(line, text...)
		}
	}
	return line
}

func (w *Writer) appendObject(line []byte, cells []Cell) []byte {
	line = append(line, '{')
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, w.keys[i]...)
		switch cell.Kind {
		case Empty:
			line = append(line, "null"...)
		case Number:
			line = append(line, cell.Text...)
		default:
			line = jsontext.Append(line, cell.Text)
		}
	}
	return append(line, '}')
}
