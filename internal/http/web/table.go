package web

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tiebreakdb/tiebreak/internal/display"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A column shows a field, or a term that is a ratio.
type column struct {
	Name, Class, Arrow string
	field, divisor     int // in the view's rows; the divisor is -1 for a field
}

type row struct {
	Rank       int
	Name, Team string
	Key        string // tells the script which row is which
	Link       string
	Sought     bool
	Move       move
	Cells      []cell
}

type cell struct {
	*column
	Text  string
	Unset bool
}

type move struct{ Class, Text, Title string }

// columnsOf puts the terms that order a view first, then its other fields.
func columnsOf(d *boarddef.Definition, view *board.View, teams bool) []column {
	fields, terms := view.Fields(), d.Terms
	if teams {
		terms = terms[:d.Teams]
	}
	indexOf := func(field int) int {
		return slices.IndexFunc(fields, func(f boarddef.Field) bool { return f.Name == d.Fields[field].Name })
	}
	var columns []column
	for _, term := range terms {
		c := column{Name: d.TermName(term), Class: "number", Arrow: "↑", field: indexOf(term.Field), divisor: -1}
		if term.Desc {
			c.Arrow = "↓"
		}
		if term.Divisor >= 0 {
			c.divisor = indexOf(term.Divisor)
		}
		columns = append(columns, c)
	}
	for i, field := range fields {
		c := column{Name: field.Name, Class: "number", field: i, divisor: -1}
		if field.Type == number.Text {
			c.Class = "text"
		}
		if !slices.ContainsFunc(columns, func(term column) bool { return term.Name == c.Name }) {
			columns = append(columns, c)
		}
	}
	columns[0].Class = "lead"
	return columns
}

// rowOf copies what a page shows of a row, which is valid only under the lock.
func rowOf(r *board.Row, columns []column) row {
	copied := row{Rank: r.Rank, Name: shown(r.Member), Team: shown(r.Team), Key: string(r.Member), Move: moveOf(r)}
	for i := range columns {
		text, set := columns[i].text(r)
		if !set {
			text = "–"
		}
		copied.Cells = append(copied.Cells, cell{&columns[i], text, !set})
	}
	return copied
}

func (c *column) text(r *board.Row) (text string, set bool) {
	value, set := r.Value(c.field)
	switch {
	case !set:
		return "", false
	case value.Type == number.Text:
		return shown(r.Text(c.field)), true
	case c.divisor < 0 && r.Fields()[c.field].Duration:
		return string(value.AppendDuration(nil)), true
	case c.divisor < 0:
		return string(value.Append(nil)), true
	}
	divisor, set := r.Value(c.divisor)
	return strconv.FormatFloat(value.Float()/divisor.Float(), 'f', 3, 64), set && divisor.Word > 0
}

func moveOf(r *board.Row) move {
	was := fmt.Sprint("Rank ", r.Previous, " in the period before")
	switch {
	case r.Previous == 0:
		return move{"new", "new", "No rank in the period before"}
	case r.Previous > r.Rank:
		return move{"up", fmt.Sprint("▲ ", r.Previous-r.Rank), was}
	case r.Previous < r.Rank:
		return move{"down", fmt.Sprint("▼ ", r.Rank-r.Previous), was}
	}
	return move{"same", "=", was}
}

// shown returns as much of a user's text as a page has room for.
func shown[T string | []byte](text T) string {
	const most = 200
	if len(text) <= most {
		return display.Text(string(text))
	}
	end := most
	for end > most-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return display.Text(string(text[:end])) + "…"
}

// counted returns, for example, "1 team" or "12,400 members".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + noun
}
