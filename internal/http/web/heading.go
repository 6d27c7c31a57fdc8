package web

import (
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/http/standings"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// summaryOf says which view a table is of: "2026-03 · country DE · 40 members".
func summaryOf(t *standings.Table, at address, noun string) string {
	var parts []string
	if t.Period.Unit != period.All {
		parts = append(parts, periodName(t.Period))
	}
	if team, ok := strings.CutPrefix(at.View, standings.ViewOfTeam); ok {
		parts = append(parts, "team "+shownName(team))
	}
	if at.HasValue {
		parts = append(parts, at.Group+" "+shownName(at.Value))
	}
	return strings.Join(append(parts, counted(t.Count, noun)), " · ")
}

// periodName returns a period's label, in words where that is a code.
func periodName(p board.Period) string {
	switch p.Unit {
	case period.All:
		return "All time"
	case period.Round:
		return "Round " + strings.TrimPrefix(p.Label, "R")
	case period.Last:
		return "Last " + counted(int(p.Count), unitNoun(p.Base))
	}
	return p.Label
}

func unitNoun(unit period.Unit) string {
	if unit == period.Every {
		return "period"
	}
	return unit.String()
}

// A timing says when a board opens or a period ends, and whether its table can still change.
type timing struct{ When, State string }

func timingOf(b standings.Board, p board.Period) timing {
	switch {
	case !b.Opened():
		return timing{When: "Opens " + shownTime(b.Zone(), b.Definition().Opens)}
	case !p.HasEnd:
		return timing{}
	}
	end := shownTime(b.Zone(), p.End)
	switch {
	case p.Final:
		return timing{"Ended " + end, "Final"}
	case b.Ended(p):
		return timing{"Ended " + end, "Not final"}
	case p.Rolling() && p.End < b.Definition().Closes:
		return timing{When: "Moves on " + end}
	}
	return timing{When: "Ends " + end}
}

// shownTime returns an instant as the clocks of the board's zone show it.
func shownTime(zone *period.Zone, ms int64) string {
	text := zone.Format(ms)
	if t, err := time.Parse(time.RFC3339, text); err == nil { // It fails after the year 9999.
		text = t.Format("2 Jan 2006, 15:04")
	}
	return text + " " + zone.Name()
}
