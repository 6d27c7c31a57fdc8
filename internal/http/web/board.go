package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/standings"
)

// A boardPage is a few rows of one view of a board, and the ways to others.
type boardPage struct {
	frame
	Summary, Notice string
	Timing          timing
	Noun            string // member or team

	Periods, Views []choices
	Sought         string
	Kept           url.Values // the parameters that the form passes on unseen

	NameHeading string
	Columns     []column
	Rows        []row
	Compared    string // the label of the period before, if it is kept
	Pages       []link
}

// A link without an address is shown greyed out.
type link struct{ Label, Link string }

func readBoard(db *core.DB, visitor access.Visitor, at address) (*boardPage, error) {
	if err := visitor.CheckBoard(at.Key); err != nil {
		return nil, err
	}
	p := &boardPage{frame: frameOf(shownName(at.Key), at), Noun: "member", Kept: at.top().values()}
	p.Kept.Del("period") // A menu has it.
	if at.View == standings.ViewTeams {
		p.Noun = "team"
	}
	var t *standings.Table
	err := standings.Read(db, at.Address, func(b standings.Board) (err error) {
		t, at.Member, err = findRows(b, at.Address)
		if err != nil {
			return err
		}
		p.Periods, p.Views = periodChoices(b, at.Period, t.Period), viewChoices(b, at)
		p.Timing = timingOf(b, t.Period)
		return at.checkColumns(b.Definition(), t.Definition)
	})
	if err != nil {
		return nil, err
	}
	p.fill(t, at)
	return p, nil
}

// findRows returns the rows around the member that an address seeks, and the name
// under which it was found. Failing that, it returns rows from the offset on.
func findRows(b standings.Board, at standings.Address) (t *standings.Table, sought string, err error) {
	sought = at.Member
	// A phone's keyboard adds a space after a word.
	names := []string{sought, strings.TrimSpace(sought)}
	if at.View == standings.ViewTeams && sought != "" {
		names = append(names, teamOf(b, at.Period, sought))
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		at.Member = name
		t, err = b.Table(at, maxText)
		if err != nil || len(t.Rows) > 0 {
			return t, name, err
		}
	}
	at.Member = ""
	t, err = b.Table(at, maxText)
	if err == nil && t.Count > 0 && at.Offset >= t.Count {
		at.Offset = t.Count - 1
		t, err = b.Table(at, maxText)
	}
	return t, sought, err
}

// teamOf returns the team that a member has in a period, or "".
func teamOf(b standings.Board, period, member string) string {
	t, err := b.Table(standings.Address{Period: period, Member: member, Rows: 1}, 0)
	if err != nil || len(t.Rows) == 0 {
		return ""
	}
	return t.Rows[0].Team
}

func (p *boardPage) fill(t *standings.Table, at address) {
	sought := cmp.Or(at.Member, at.mark)
	marked := slices.IndexFunc(t.Rows, func(r standings.Row) bool { return sought != "" && r.Member == sought })
	switch {
	case at.Member != "" && marked < 0:
		p.Notice = "No " + p.Noun + " called " + fault.Quote(at.Member) + " has a rank here. A name must match exactly."
		at.Member = ""
	case at.Within() && marked < 0:
		p.Notice = "Find a member, to see its " + at.Group + "."
	case t.Count == 0 && t.Ended:
		p.Notice = "No " + p.Noun + " has a rank here."
	case t.Count == 0:
		p.Notice = "No " + p.Noun + " has a rank here yet."
	}
	layout := layoutOf(t, at)
	p.Sought, p.Compared, p.Columns, p.NameHeading = toForm(sought), t.Compared, layout.columns, p.Noun
	if layout.name >= 0 {
		p.NameHeading = at.name
	}
	p.Rows = layout.rows(t, at)
	if marked >= 0 {
		p.Rows[marked].Sought = true
	}
	if marked >= 0 && at.Within() {
		// The other pages of this group have no member to find it by.
		at.Value, at.HasValue = t.Rows[marked].Cells[fieldIndex(t.Fields, at.Group)].String(), true
	}
	p.Summary, p.Pages = summaryOf(t, at, p.Noun), pageLinks(t, at, marked >= 0)
}

// pageLinks leads from a table's rows to the others. The member that is sought
// stays marked on the way.
func pageLinks(t *standings.Table, at address, soughtIsShown bool) []link {
	from, to := t.From, t.From+len(t.Rows)
	if len(t.Rows) == t.Count && t.Count <= standings.DefaultRows {
		return nil
	}
	at.Member, at.mark, at.Offset = "", cmp.Or(at.Member, at.mark), from
	offer := func(label string, possible bool, offset int, mark string) link {
		if !possible {
			return link{Label: label}
		}
		target := at
		target.Offset, target.mark = offset, mark
		return link{label, target.boardLink()}
	}
	resized := at
	resized.Rows = maxRows
	if at.Rows == maxRows {
		resized.Rows = standings.DefaultRows
	}
	if soughtIsShown {
		resized.Member, resized.mark, resized.Offset = at.mark, "", 0
	}
	return []link{
		offer("Top", from > 0 || at.mark != "", 0, ""),
		offer("Previous", from > 0, max(from-at.Rows, 0), at.mark),
		offer("Next", to < t.Count, to, at.mark),
		{"Show " + counted(resized.Rows, "row"), resized.boardLink()},
	}
}
