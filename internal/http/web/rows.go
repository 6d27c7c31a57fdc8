package web

import (
	"cmp"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/http/standings"
)

type row struct {
	Rank       int
	Name, Link string // a masked row has neither
	Team       link
	Key        string // tells the script which row is which
	Sought     bool
	Move       move
	Cells      []cell
}

type cell struct {
	*column
	Text string // "" for no value
	Link string // to the group that has this value
}

type move struct{ Class, Text, Title string }

func (l layout) rows(t *standings.Table, at address) []row {
	rows := make([]row, len(t.Rows))
	for i := range rows {
		rows[i] = l.row(t, i, at)
	}
	for c := range l.columns {
		column := &l.columns[c]
		for i, text := range column.texts(t) {
			shown := cell{column: column, Text: text}
			if text != "" && t.Fields[column.field].Group {
				r, group := &t.Rows[i], at.top()
				group.Group, group.Value, group.HasValue, group.Member = column.Name, r.Cells[column.field].String(), true, r.Member
				shown.Link = group.boardLink()
			}
			rows[i].Cells = append(rows[i].Cells, shown)
		}
	}
	return rows
}

// row returns all but the cells of a table's row i.
func (l layout) row(t *standings.Table, i int, at address) row {
	r := &t.Rows[i]
	shown := row{Rank: r.Rank, Key: fmt.Sprint("masked ", t.From+i), Move: moveOf(r)}
	if r.Team != "" && at.View == "" {
		shown.Team = link{shownName(r.Team), at.membersOf(r.Team).boardLink()}
	}
	if r.Masked {
		return shown
	}
	name := r.Member
	if l.name >= 0 && r.Cells[l.name].Set {
		name = cmp.Or(r.Cells[l.name].String(), name)
	}
	target := at
	target.Member, target.mark, target.Offset = r.Member, "", 0
	if at.View == standings.ViewTeams {
		target = at.membersOf(r.Member)
	}
	shown.Name, shown.Key, shown.Link = shownName(name), "name "+toForm(r.Member), target.boardLink()
	return shown
}

func (at address) membersOf(team string) address {
	at = at.top()
	at.View = standings.ViewOfTeam + team
	return at
}

func moveOf(r *standings.Row) move {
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
