// Package top shows part of a board as a table on a terminal.
package top

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A Query asks for the first rows of a view, or for those around a member.
type Query struct {
	Client *redis.Client
	View   remote.View
	Count  int
	Around string
}

// Print writes the table once.
func (q *Query) Print(ctx context.Context, out io.Writer) error {
	lines, err := q.lines(ctx)
	if err == nil {
		_, err = fmt.Fprintln(out, strings.Join(lines, "\n"))
	}
	return err
}

func (q *Query) lines(ctx context.Context) ([]string, error) {
	definition, err := remote.Definition(ctx, q.Client, q.View.Key)
	if err != nil {
		return nil, err
	}
	rows, err := q.Client.Do(ctx, q.command()...).Slice()
	if err != nil {
		return nil, remote.BoardError(q.View.Key, err)
	}
	if q.Around != "" && len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rank in this view of %s", fault.Quote(q.Around), fault.Quote(q.View.Key))
	}
	t, marked := q.heading(definition), 0
	for i, row := range rows {
		values, _ := row.([]any)
		if len(values) != len(t.rightAligned) {
			return nil, errors.New("the board was replaced while it was being read")
		}
		if values[1] == q.Around {
			marked = 1 + i
		}
		t.add(texts(values)...)
	}
	return mark(t.lines(), marked), nil
}

func (q *Query) command() []any {
	words := q.View.Command("LB.TOP", strconv.Itoa(q.Count))
	if q.Around != "" {
		words = q.View.Command("LB.AROUND", q.Around, strconv.Itoa(q.Count))
	}
	command := make([]any, len(words))
	for i, word := range words {
		command[i] = word
	}
	return command
}

func (q *Query) heading(definition *board.Definition) *table {
	t, names, fields := &table{rightAligned: []bool{true, false}}, []string{"rank", "member"}, definition.Fields
	if q.View.Teams {
		names[1], fields = "team", definition.TeamFields()
	}
	for _, field := range fields {
		names, t.rightAligned = append(names, field.Name), append(t.rightAligned, field.Type != number.Text)
	}
	t.add(names...)
	return t
}

func texts(values []any) []string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = "-"
		if value != nil {
			cells[i] = fmt.Sprint(value)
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
