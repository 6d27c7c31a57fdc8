package top

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/tiebreakdb/tiebreak/internal/display"
)

// maxWidth keeps one long name from pushing every other column off the screen.
const maxWidth = 40

// A table is text in columns that line up on a terminal.
type table struct {
	rightAligned []bool
	rows         [][]string
}

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = shorten(display.Text(cell))
	}
	t.rows = append(t.rows, cells)
}

func (t *table) lines() []string {
	widths := make([]int, len(t.rightAligned))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	var lines []string
	for _, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if t.rightAligned[i] {
				line.WriteString(padding + cell + "  ")
			} else {
				line.WriteString(cell + padding + "  ")
			}
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}

func shorten(text string) string {
	if uniseg.StringWidth(text) <= maxWidth {
		return text
	}
	graphemes := uniseg.NewGraphemes(text)
	for width := 0; graphemes.Next(); {
		width += graphemes.Width()
		if width >= maxWidth {
			break
		}
	}
	end, _ := graphemes.Positions()
	return text[:end] + "…"
}
