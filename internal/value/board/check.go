package board

import (
	"cmp"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// Check returns an error if an index or a count of the open periods is wrong,
// or if a row does not follow its member's mark.
func (b *Board) Check() error {
	err := cmp.Or(b.marks.Check(), b.teamNames.Check(), b.remembered.Check(), b.checkHiddenCount())
	for i := range b.series {
		s := &b.series[i]
		err = cmp.Or(err, s.members.Check(), s.teams.Check(), b.checkMarks(s.members))
	}
	return err
}

func (b *Board) checkHiddenCount() error {
	hidden := 0
	for id := range dict.ID(b.marks.Len()) {
		if b.markAt(id).hidden {
			hidden++
		}
	}
	if hidden != b.hidden {
		return fmt.Errorf("board: %d members are hidden, but it counts %d", hidden, b.hidden)
	}
	return nil
}

func (b *Board) checkMarks(members *table.Table) error {
	for r := range table.Row(members.Size()) {
		name, words := members.Row(r)
		m := b.markOf(name)
		if members.Hidden(r) != m.hidden || b.members.Teams && words[b.members.Team] != m.team {
			return fmt.Errorf("board: the row of %q does not follow its mark %+v", name, m)
		}
	}
	return nil
}
