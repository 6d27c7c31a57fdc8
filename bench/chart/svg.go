package main

import (
	"fmt"
	"html"
	"strings"
)

// The chart's layout, in pixels.
const (
	width, top, bottom = 820, 60, 56
	left, longestBar   = 345, 450
	lineHeight         = 26
)

const (
	winColor  = "#2563eb"
	loseColor = "#d97706"
)

// svg draws a bar for each row that has a target beside Redis.
func svg(r run) string {
	var rows []row
	most := 1.0
	for _, t := range tables {
		for _, w := range t.rows {
			if ratio, ok := r.ratio(w, redis); ok && t.charted && w.target.ratio > 0 {
				rows, most = append(rows, w), max(most, ratio, w.target.ratio)
			}
		}
	}
	x := func(ratio float64) float64 { return left + longestBar*ratio/most }
	var out strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	end := top + lineHeight*len(rows)

	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13" fill="#1f2937">`, width, end+bottom)
	draw(`<rect width="100%%" height="100%%" rx="8" fill="#fff"/>`)
	draw(`<text x="16" y="28" font-size="16" font-weight="bold">Redis's time or memory over Tiebreak's: longer is better</text>`)
	for i, w := range rows {
		ratio, _ := r.ratio(w, redis)
		y, color := top+lineHeight*i, winColor
		if ratio < 1 {
			color = loseColor
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-64, y+14, html.EscapeString(strings.ReplaceAll(w.work, "`", "")))
		draw(`<rect x="%d" y="%d" width="%.1f" height="18" fill="%s"/>`, left, y, x(ratio)-left, color)
		draw(`<path d="M%.1f %dv22" stroke="#111" stroke-width="2"/>`, x(w.target.ratio), y-2)
		draw(`<text x="%d" y="%d" text-anchor="end" font-weight="bold">%.2f×</text>`, left-8, y+14, ratio)
	}
	draw(`<path d="M%.1f %dV%d" stroke="#6b7280" stroke-dasharray="3"/>`, x(1), top-6, end)
	draw(`<text x="%.1f" y="%d" text-anchor="middle" fill="#6b7280">Redis</text>`, x(1), top-10)
	draw(`<text x="16" y="%d" font-size="11" fill="#6b7280">A black mark is the target.</text>`, end+24)
	draw(`<text x="16" y="%d" font-size="11" fill="#6b7280">%s</text>`, end+40, html.EscapeString(r.setting()))
	draw(`</svg>`)
	return out.String()
}
