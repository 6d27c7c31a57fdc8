package sheet

import (
	"bufio"
	"errors"
	"io"
)

// maxRow bounds the text of one row. The widest row of a board, every byte of
// it escaped, stays below it.
const maxRow = 32 << 20

// lines reads text a line at a time, whichever system ended the lines, and
// keeps the lines of the present row with "\n" after each.
//
// It is also the source of encoding/csv, which then never reads ahead of a
// row. That bounds the memory that a quote left open can take, and keeps the
// row as it was typed, to show which cells were quoted.
type lines struct {
	scanner  *bufio.Scanner
	searched int // bytes known to hold no line end
	number   int // of the last line read

	text   []byte // the present row
	starts []int  // of its lines in text
	served int    // how much of text Read has handed out
}

func newLines(text io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, 64<<10), maxRow)
	l.scanner.Split(l.split)
	return l
}

func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := l.searched
	for end < len(data) && data[end] != '\n' && data[end] != '\r' {
		end++
	}
	rest := data[end:]
	if !atEOF && (len(rest) == 0 || string(rest) == "\r") {
		l.searched = end
		return 0, nil, nil
	}
	l.searched = 0
	switch {
	case len(data) == 0:
		return 0, nil, nil
	case len(rest) > 1 && string(rest[:2]) == "\r\n":
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

// startRow forgets the lines read so far.
func (l *lines) startRow() {
	l.text, l.starts, l.served = l.text[:0], l.starts[:0], 0
}

// next adds a line to the present row. Empty lines above a row are counted only.
func (l *lines) next() error {
	for l.scanner.Scan() {
		l.number++
		line := l.scanner.Bytes()
		if len(line) == 0 && len(l.text) == 0 {
			continue
		}
		l.starts = append(l.starts, len(l.text))
		l.text = append(append(l.text, line...), '\n')
		if len(l.text) > maxRow {
			return l.tooLong()
		}
		return nil
	}
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return l.tooLong()
	case err != nil:
		return err
	}
	return io.EOF
}

func (l *lines) tooLong() error {
	return &Fault{Line: l.firstLine(), Cause: "the row is longer than 32 MiB: is a quote left open?"}
}

// firstLine returns the number of the line on which the present row starts.
func (l *lines) firstLine() int { return l.number - len(l.starts) + 1 }

// from returns the present row's text from a place on one of its own lines,
// both counted from 0.
func (l *lines) from(line, column int) []byte { return l.text[l.starts[line]+column:] }

func (l *lines) Read(p []byte) (int, error) {
	if l.served == len(l.text) {
		if err := l.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, l.text[l.served:])
	l.served += n
	return n, nil
}
