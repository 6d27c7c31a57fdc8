// Package exporter prints a view of a board, whole and of one instant, as a
// file that package importer reads back. It holds one row at a time.
package exporter

import (
	"fmt"
	"io"
	"slices"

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
	names, kinds, err := readColumns(conn, format)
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
	r := rowReader{conn: conn, kinds: kinds, cells: make([]sheet.Cell, len(kinds))}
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
func readColumns(conn *remote.Conn, format sheet.Format) (names []string, kinds []sheet.Kind, err error) {
	names, kinds = []string{"rank", "member"}, []sheet.Kind{sheet.Number, sheet.Text}
	fields, err := conn.ReadArray()
	if err != nil {
		return nil, nil, err
	}
	field := rowReader{conn: conn, kinds: []sheet.Kind{sheet.Text, sheet.Text}, cells: make([]sheet.Cell, 2)}
	for range fields {
		if err := field.read(); err != nil {
			return nil, nil, err
		}
		name, kind := field.cells[0].Text, sheet.Number
		if field.cells[1].Text == number.Text.String() {
			kind = sheet.Text
		}
		if format == sheet.JSONLines && slices.Contains(names[:2], name) {
			name = importer.FieldPrefix + name // an object's keys must differ
		}
		names, kinds = append(names, name), append(kinds, kind)
	}
	return names, kinds, nil
}

// A rowReader reads arrays of values into cells of the given kinds.
type rowReader struct {
	conn    *remote.Conn
	kinds   []sheet.Kind
	cells   []sheet.Cell
	scratch [256]byte
}

func (r *rowReader) read() error {
	if err := expectArray(r.conn, len(r.kinds)); err != nil {
		return err
	}
	for i, kind := range r.kinds {
		value, err := r.conn.ReadValue(r.scratch[:])
		if err != nil {
			return err
		}
		if value == nil {
			kind = sheet.Empty
		}
		r.cells[i] = sheet.Cell{Text: string(value), Kind: kind}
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
