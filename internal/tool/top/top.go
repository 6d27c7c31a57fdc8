// Package top shows part of a board as a table on a terminal.
package top

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Query asks for the first rows of a view, or for those around a member.
type Query struct {
	Server *remote.Server
	View   remote.View
	Count  int
	Around string

	conn *remote.Conn // nil until it is needed, and after an error
}

// Print writes the table once.
func (q *Query) Print(ctx context.Context, out io.Writer) error {
	defer q.disconnect()
	lines, err := q.look(ctx)
	if err == nil {
		_, err = fmt.Fprintln(out, strings.Join(lines, "\n"))
	}
	return err
}

// look returns the table's lines. After an error, the next look connects anew.
func (q *Query) look(ctx context.Context) (lines []string, err error) {
	if q.conn == nil {
		q.conn, err = q.Server.Dial(ctx)
		if err != nil {
			return nil, err
		}
	}
	stop := context.AfterFunc(ctx, q.conn.Close) // it may be waiting for a reply
	defer stop()
	lines, err = q.lines()
	if err != nil {
		q.disconnect()
	}
	return lines, err
}

func (q *Query) disconnect() {
	if q.conn != nil {
		q.conn.Close()
		q.conn = nil
	}
}

func (q *Query) lines() ([]string, error) {
	definition, err := remote.Definition(q.conn, q.View.Key)
	if err != nil {
		return nil, err
	}
	rows, err := q.conn.Do(q.command()...)
	if err != nil {
		return nil, remote.BoardError(q.View.Key, err)
	}
	if q.Around != "" && len(rows.Items) == 0 {
		return nil, fmt.Errorf("%s has no rank in this view of %s", fault.Quote(q.Around), fault.Quote(q.View.Key))
	}
	fields := definition.Fields
	if q.View.Teams {
		fields = definition.TeamFields()
	}
	t, marked := q.heading(fields), 0
	for i, row := range rows.Items {
		values := row.Items
		if len(values) != len(t.rightAligned) {
			return nil, errors.New("the board was replaced while it was being read")
		}
		if q.Around != "" && values[1].Text == q.Around {
			marked = 1 + i
		}
		t.add(texts(values, fields)...)
	}
	return mark(t.lines(), marked), nil
}

func (q *Query) command() []string {
	if q.Around != "" {
		return q.View.Command("LB.AROUND", q.Around, strconv.Itoa(q.Count))
	}
	return q.View.Command("LB.TOP", strconv.Itoa(q.Count))
}

func (q *Query) heading(fields []boarddef.Field) *table {
	t, names := &table{rightAligned: []bool{true, false}}, []string{"rank", "member"}
	if q.View.Teams {
		names[1] = "team"
	}
	for _, field := range fields {
		names, t.rightAligned = append(names, field.Name), append(t.rightAligned, field.Type != number.Text)
	}
	t.add(names...)
	return t
}

// texts returns the cells of a row: its rank, its member and its fields.
func texts(values []remote.Reply, fields []boarddef.Field) []string {
	cells := []string{values[0].Text, values[1].Text}
	for i, value := range values[2:] {
		switch {
		case value.Nil:
			cells = append(cells, "-")
		case fields[i].Duration:
			cells = append(cells, remote.Duration(fields[i].Type, value.Text))
		default:
			cells = append(cells, value.Text)
		}
	}
	return cells
}

// mark points at one line, unless that is the heading.
func mark(lines []string, marked int) []string {
	if marked > 0 {
		for i := range lines {
			lines[i] = "  " + lines[i]
		}
		lines[marked] = ">" + lines[marked][1:]
	}
	return lines
}
