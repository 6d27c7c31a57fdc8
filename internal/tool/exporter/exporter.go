// Package exporter prints a view of a board, whole and of one instant, as a
// file that package importer reads back. It holds one row at a time.
package exporter

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/importer"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/tool/sheet"
)

// Export writes the view to out. The server sends rows no faster than out
// takes them.
func Export(conn *remote.Conn, view remote.View, format sheet.Format, out io.Writer) error {
	if err := conn.Send(view.Command("LB.EXPORT")...); err != nil {
		return err
	}
	if err := expectArray(conn, 2); err != nil {
		return remote.BoardError(view.Key, err)
	}
	names, columns, err := readColumns(conn, format)
	if err != nil {
		return err
	}
	rows, err := conn.ReadArray()
	if err != nil {
		return err
	}
	w, err := sheet.NewWriter(out, format, names)
	if err != nil {
		return err
	}
	r := rowReader{conn: conn, columns: columns, cells: make([]sheet.Cell, len(columns))}
	for done := range rows {
		if err := r.read(); err != nil {
			return fmt.Errorf("the export is incomplete: it broke off after %d of %d rows: %w", done, rows, err)
		}
		if err := w.Write(r.cells); err != nil {
			return err
		}
	}
	return w.Flush()
}

// readColumns reads the list of fields, and puts the rank and the member first.
func readColumns(conn *remote.Conn, format sheet.Format) (names []string, columns []column, err error) {
	names, columns = []string{"rank", "member"}, []column{{kind: sheet.Number}, {kind: sheet.Text}}
	fields, err := conn.ReadArray()
	if err != nil {
		return nil, nil, err
	}
	field := rowReader{conn: conn, columns: []column{{kind: sheet.Text}, {kind: sheet.Text}}, cells: make([]sheet.Cell, 2)}
	for range fields {
		if err := field.read(); err != nil {
			return nil, nil, err
		}
		name := field.cells[0].Text
		if format == sheet.JSONLines && slices.Contains(names[:2], name) {
			name = importer.FieldPrefix + name // an object's keys must differ
		}
		names, columns = append(names, name), append(columns, newColumn(field.cells[1].Text, format))
	}
	return names, columns, nil
}

// A column says how a value becomes a cell.
type column struct {
	kind     sheet.Kind
	duration bool        // shown as 1:29.179
	digits   number.Type // of a duration
}

// newColumn takes the type of a field as a definition spells it. JSON Lines keep
// a duration as a number of seconds.
func newColumn(typeName string, format sheet.Format) column {
	if typeName == number.Text.String() {
		return column{kind: sheet.Text}
	}
	digits, err := strconv.Atoi(strings.TrimPrefix(typeName, "DURATION "))
	return column{kind: sheet.Number, duration: err == nil && format == sheet.CSV, digits: number.Type(digits)}
}

// A rowReader reads arrays of values into cells.
type rowReader struct {
	conn    *remote.Conn
	columns []column
	cells   []sheet.Cell
	scratch [256]byte
}

func (r *rowReader) read() error {
	if err := expectArray(r.conn, len(r.columns)); err != nil {
		return err
	}
	for i, column := range r.columns {
		value, err := r.conn.ReadValue(r.scratch[:])
		if err != nil {
			return err
		}
		switch {
		case value == nil:
			r.cells[i] = sheet.Cell{}
		case column.duration:
			r.cells[i] = sheet.Cell{Text: remote.Duration(column.digits, string(value)), Kind: column.kind}
		default:
			r.cells[i] = sheet.Cell{Text: string(value), Kind: column.kind}
		}
	}
	return nil
}

func expectArray(conn *remote.Conn, length int) error {
	n, err := conn.ReadArray()
	if err == nil && n != length {
		return fmt.Errorf("unexpected reply: an array of %d in place of %d", n, length)
	}
	return err
}
