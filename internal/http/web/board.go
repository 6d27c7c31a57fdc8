package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A boardPage is a few rows of one view of a board, and the ways to others.
type boardPage struct {
	Name, Summary, Notice string
	Noun                  string // member or team

	Periods, Views []choices
	Sought         string
	Kept           url.Values // the parameters that the form passes on unseen

	Columns  []column
	Rows     []row
	Compared string // the label of the period before, if it is kept
	Pages    []link
}

// A link without an address is shown greyed out.
type link struct{ Label, Link string }

func readBoard(db *core.DB, at address) (*boardPage, error) {
	p := &boardPage{
		Name: shown(at.key), Noun: "member", Sought: toForm(at.member),
		Kept: address{db: at.db, key: at.key, rows: at.rows}.values(),
	}
	if at.view == viewTeams {
		p.Noun = "team"
	}
	err := db.ReadKeys(at.db, func(space *state.Space) error {
		b, err := space.Board([]byte(at.key))
		if err != nil {
			return err
		}
		return p.fill(b, at)
	}, []byte(at.key))
	for i := range p.Rows {
		r, to := &p.Rows[i], at
		to.member, to.offset = r.Key, 0
		r.Key, r.Link = toForm(r.Key), to.boardLink()
	}
	return p, err
}

func queryOf(d *boarddef.Definition, at address) board.Query {
	q := board.Query{Teams: at.view == viewTeams, WithTeam: d.Teams > 0 && at.view == "", WithPrevious: true}
	if at.period != "" {
		q.Period = []byte(at.period)
	}
	if team, ok := strings.CutPrefix(at.view, viewOfTeam); ok {
		q.Team = []byte(team)
	}
	return q
}

func (p *boardPage) fill(b *board.Board, at address) error {
	var view board.View
	q := queryOf(b.Definition(), at)
	if err := view.Open(b, q); err != nil {
		return err
	}
	p.Summary, p.Compared = summaryOf(&view, p.Noun), view.PreviousLabel()
	p.Periods = periodChoices(b, at.period, view.Label())
	p.Views = viewChoices(b, q.Period, at.view)
	p.Columns = columnsOf(b.Definition(), &view, q.Teams)

	from, to := view.Top(at.rows, min(at.offset, max(view.Len()-1, 0)))
	sought, found := find(&view, at.member)
	switch {
	case found:
		from, to = view.Around(sought, at.rows)
	case at.member != "":
		p.Notice = "No " + p.Noun + " called " + fault.Quote(at.member) + " has a rank here. A name must match exactly."
	case view.Len() == 0:
		p.Notice = "No " + p.Noun + " has a rank here yet."
	}
	for r := range view.Walk(from, to) {
		p.Rows = append(p.Rows, rowOf(r, p.Columns))
		p.Rows[len(p.Rows)-1].Sought = found && slices.Equal(r.Member, sought)
	}
	p.Pages = pageLinks(at, from, to, view.Len())
	return nil
}

// find forgives the space that a phone's keyboard adds after a word.
func find(view *board.View, typed string) (member []byte, found bool) {
	for _, name := range []string{typed, strings.TrimSpace(typed)} {
		if _, ok := view.Position([]byte(name)); ok {
			return []byte(name), true
		}
	}
	return nil, false
}

func summaryOf(view *board.View, noun string) string {
	if view.Label() == "all" {
		return counted(view.Len(), noun)
	}
	return view.Label() + " · " + counted(view.Len(), noun)
}

// pageLinks leads from the rows at the positions from and to, to the others.
func pageLinks(at address, from, to, total int) []link {
	if total <= min(at.rows, defaultRows) {
		return nil
	}
	offer := func(label string, possible bool, offset int) link {
		if !possible {
			return link{Label: label}
		}
		target := at
		target.member, target.offset = "", offset
		return link{label, target.boardLink()}
	}
	resized := at
	resized.rows = maxRows
	if at.rows == maxRows {
		resized.rows = defaultRows
	}
	return []link{
		offer("Top", from > 0 || at.member != "", 0),
		offer("Previous", from > 0, max(from-at.rows, 0)),
		offer("Next", to < total, to),
		{"Show " + counted(resized.rows, "row"), resized.boardLink()},
	}
}
