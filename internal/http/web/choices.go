package web

import (
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// The menus list this many periods of each kind, and this many teams. An
// address may name any other.
const (
	maxPeriods = 60
	maxTeams   = 100
)

// choices are a group of options in a menu.
type choices struct {
	Label   string
	Choices []choice
}

type choice struct {
	Label, Value string
	Selected     bool
}

// periodChoices names an open period by its kind, so that a screen which shows
// this month goes on to the next by itself.
func periodChoices(b *board.Board, asked, label string) []choices {
	kinds := b.Definition().Periods
	if len(kinds) == 1 && kinds[0].Unit == period.All {
		return nil
	}
	var menu []choices
	for _, p := range b.Recent(maxPeriods) {
		c := choice{Label: p.Label, Value: p.Label}
		if kind := p.Unit.String(); len(menu) == 0 || menu[len(menu)-1].Label != kind {
			menu = append(menu, choices{Label: kind})
			c = choice{Label: openLabel(p.Unit), Value: kind}
		}
		group := &menu[len(menu)-1]
		group.Choices = append(group.Choices, c)
	}
	if asked == "" {
		asked = kinds[0].Unit.String()
	}
	return choose(menu, choice{Label: label, Value: asked})
}

func openLabel(unit period.Unit) string {
	switch unit {
	case period.All:
		return "All time"
	case period.Day:
		return "Today"
	}
	return "This " + unit.String()
}

func viewChoices(b *board.Board, period []byte, asked string) []choices {
	var teams board.View
	if teams.Open(b, board.Query{Period: period, Teams: true}) != nil {
		return nil // the board has none
	}
	menu := []choices{{"ranking", []choice{{Label: "All members"}, {Label: "Teams", Value: viewTeams}}}}
	var each []choice
	for team := range teams.Walk(teams.Top(maxTeams, 0)) {
		each = append(each, choice{Label: shown(team.Member), Value: toForm(viewOfTeam + string(team.Member))})
	}
	if each != nil {
		slices.SortFunc(each, func(a, b choice) int { return strings.Compare(a.Label, b.Label) })
		menu = append(menu, choices{"members of", each})
	}
	return choose(menu, choice{Label: shown(strings.TrimPrefix(asked, viewOfTeam)), Value: toForm(asked)})
}

// choose selects a choice, which it adds if the menu lacks it.
func choose(menu []choices, chosen choice) []choices {
	for _, group := range menu {
		if i := slices.IndexFunc(group.Choices, func(c choice) bool { return c.Value == chosen.Value }); i >= 0 {
			group.Choices[i].Selected = true
			return menu
		}
	}
	chosen.Selected = true
	return append(menu, choices{"other", []choice{chosen}})
}
