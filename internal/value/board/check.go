package board

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// Check returns an error if an index or a count of any period is wrong, if a name
// is missing from its roster, if a row does not follow its member's mark, or a window its periods.
func (b *Board) Check() error {
	err := cmp.Or(b.members.Check(), b.groups.Check(), new(b.rememberedTable()).Check(), new(b.profileTable()).Check(), b.checkMarks())
	for p := range b.allRows {
		err = cmp.Or(err, new(b.memberTable(p)).Check(), new(b.teamTable(p)).Check())
	}
	for p, rows := range b.storedIn(notFinalPeriods) {
		if err == nil {
			err = b.checkFollowsMarks(rows, b.isOpen(p))
		}
	}
	if err != nil {
		return err
	}
	return b.checkWindows()
}

func (b *Board) checkMarks() error {
	hidden, teamSizes := 0, map[int64]int64{}
	for n := range b.members.Numbers {
		hidden += int(b.members.Word(n, wordHidden))
		if team := b.markOf(n).team; team != number.Unset {
			teamSizes[team]++
		}
	}
	if hidden != b.Hidden() {
		return fmt.Errorf("board: %d members are hidden, but it counts %d", hidden, b.hidden)
	}
	for n := range b.groups.Numbers {
		if got, want := b.groups.Word(n, wordTeamSize), teamSizes[int64(n)]; got != want {
			return fmt.Errorf("board: team %q has %d members, but counts %d", b.groups.Name(n, nil), want, got)
		}
		delete(teamSizes, int64(n))
	}
	if len(teamSizes) > 0 {
		return fmt.Errorf("board: %d teams of its members have no name", len(teamSizes))
	}
	return nil
}

func (b *Board) checkFollowsMarks(p *periodRows, open bool) error {
	if p.schema != b.schema && !p.schema.def.Equal(b.schema.def) {
		return errors.New("board: a period that is not final has a definition of its own")
	}
	s, t := p.schema.members, b.memberTable(p)
	var room table.Words
	for r := range t.Each {
		name := t.Name(r, nil)
		m := b.markOf(b.member(name).Number)
		followsHiding := p.schema.hides(t.Rows, r) == m.hidden && t.Ranked(r) == (!m.hidden && p.schema.qualifies(t.Words(r, &room)))
		if !followsHiding || open && s.byTeam != table.All && t.Word(r, s.teamWord) != m.team {
			return fmt.Errorf("board: the row of %q does not follow its mark %+v", name, m)
		}
	}
	if p.overCap() {
		return fmt.Errorf("board: it has %d rows, which is more than its cap", t.Len(table.All))
	}
	return nil
}
