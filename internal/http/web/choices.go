package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/http/standings"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// The menus list this many periods of each kind, and this many teams or groups of
// each field. An address may name any other.
const (
	maxPeriods = 60
	maxViews   = 100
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
func periodChoices(b standings.Board, asked string, shown board.Period) []choices {
	kinds := b.Definition().Periods
	if len(kinds) == 1 && kinds[0].Unit == period.All {
		return nil
	}
	var menu []choices
	for _, p := range b.Recent(maxPeriods) {
		c := choice{Label: periodName(p), Value: p.Label}
		if kind := p.Name(); len(menu) == 0 || menu[len(menu)-1].Label != kind {
			menu = append(menu, choices{Label: kind})
			c = choice{Label: newestName(b, p), Value: kind}
		}
		group := &menu[len(menu)-1]
		group.Choices = append(group.Choices, c)
	}
	return choose(menu, choice{Label: periodName(shown), Value: cmp.Or(asked, kinds[0].Name())})
}

// newestName names the newest period of a kind, which is open between OPENS and CLOSES.
func newestName(b standings.Board, p board.Period) string {
	switch {
	case !b.Opened(), b.Ended(p), p.Unit == period.All, p.Rolling():
		return periodName(p)
	case p.Unit == period.Day:
		return "Today"
	}
	return "This " + unitNoun(p.Unit)
}

// viewChoices returns nil for a board that has neither teams nor groups.
func viewChoices(b standings.Board, at address) []choices {
	var q board.Query
	if at.Period != "" {
		q.Period = []byte(at.Period)
	}
	menu := []choices{{"ranking", []choice{{Label: "All members"}}}}
	if b.Definition().Teams > 0 {
		menu[0].Choices = append(menu[0].Choices, choice{Label: "Teams", Value: standings.ViewTeams})
		if teams := teamChoices(b.Board, q); teams != nil {
			menu = append(menu, choices{"members of", teams})
		}
	}
	for _, field := range b.Definition().Fields {
		if field.Group {
			menu = append(menu, choices{field.Name, groupChoices(b, q, field.Name)})
		}
	}
	if len(menu) == 1 && len(menu[0].Choices) == 1 {
		return nil
	}
	label := shownName(strings.TrimPrefix(at.View, standings.ViewOfTeam))
	if at.HasValue {
		label = at.Group + " " + shownName(at.Value)
	}
	return choose(menu, choice{Label: label, Value: toForm(at.menuValue())})
}

func teamChoices(b *board.Board, q board.Query) (each []choice) {
	var teams board.View
	q.Teams = true
	if teams.Open(b, q) != nil {
		return nil
	}
	for team := range teams.Walk(teams.Top(maxViews, 0)) {
		name := string(team.Member)
		each = append(each, choice{Label: shownName(name), Value: toForm(standings.ViewOfTeam + name)})
	}
	slices.SortFunc(each, func(a, b choice) int { return strings.Compare(a.Label, b.Label) })
	return each
}

func groupChoices(b standings.Board, q board.Query, field string) []choice {
	each := []choice{{Label: "A member's " + field, Value: viewOfGroup + field}}
	var members board.View
	if members.Open(b.Board, q) != nil {
		return each
	}
	groups, err := members.Groups([]byte(field), nil, maxViews)
	if err != nil {
		return each
	}
	final := members.Period().Final
	for group := range groups {
		q.Where, q.Value = []byte(field), []byte(group.Text)
		if final && group.Value.Type == number.Text && b.MasksGroup(q) {
			continue
		}
		value := standings.Cell{Value: group.Value, Text: group.Text}.String()
		each = append(each, choice{Label: field + " " + shownName(value), Value: toForm(viewOfGroup + field + ":" + value)})
	}
	return each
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
