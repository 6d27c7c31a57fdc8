package board

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Verify returns an error if a board that Load has just returned holds something
// that no commands could have made, and on which later ones might fail. Load trusts
// its input that far, since our own files have checksums. A dump may be anyone's.
//
// The outcome is part of a logged operation: a released level must go on accepting
// and refusing the same boards.
func (b *Board) Verify() error {
	if b.arrivals < 0 || b.arrivals > math.MaxInt64/2 {
		return errors.New("its count of writes is impossible")
	}
	err := cmp.Or(b.verifyNames(), b.verifyProfiles(), b.verifyRemembered())
	for p := range b.allRows {
		err = cmp.Or(err, b.verifyPeriod(p))
	}
	if err != nil {
		return err
	}
	return b.Check()
}

func (b *Board) verifyNames() (err error) {
	for n := range b.members.Numbers {
		err = cmp.Or(err, CheckMembers(b.schema.def, b.members.Name(n, nil)))
	}
	for n := range b.groups.Numbers {
		// Only a group's name may be empty.
		if name := b.groups.Name(n, nil); len(name) > 0 || b.groups.Word(n, wordTeamSize) > 0 {
			err = cmp.Or(err, CheckName("a team or a group", name))
		}
	}
	return err
}

func (b *Board) verifyProfiles() (err error) {
	t := b.profileTable()
	var row Row
	var room table.Words
	for r := range t.Each {
		row.set(b.schema.profiles, t.Words(r, &room), &t, r)
		err = cmp.Or(err, row.verify())
	}
	return err
}

func (b *Board) verifyPeriod(p *periodRows) error {
	if p.teams.Size() != p.teams.Len(table.All) {
		return errors.New("a team is hidden")
	}
	return cmp.Or(p.leagues.verify(), b.verifyRows(p.schema.members, b.memberTable(p)), b.verifyRows(p.schema.teams, b.teamTable(p)))
}

func (b *Board) verifyRows(s *rowSchema, t table.Table) error {
	row := Row{schema: s}
	return t.Verify(b.arrivals, func(r table.Row, words []int64) error {
		row.words = words
		row.loadTexts(&t, r)
		return cmp.Or(CheckMembers(b.schema.def, t.Name(r, nil)), row.verify())
	})
}

func (r *Row) verify() error {
	for i, field := range r.Fields() {
		v, set := r.Value(i)
		possible := true
		switch {
		case field.Type == number.Text && set:
			possible = (v.Word == 0 || field.Group) && len(r.Text(i)) <= boarddef.MaxText
		case field.Type == number.Text:
			possible = len(r.Text(i)) == 0
		case field.Type == number.Float && set:
			possible = math.Abs(v.Float()) <= math.MaxFloat64 || field.Infinite && math.IsInf(v.Float(), 0)
		}
		if !possible {
			return fmt.Errorf("a value of field '%s' is impossible", field.Name)
		}
	}
	return nil
}

func (b *Board) verifyRemembered() error {
	t := b.remembered
	return t.Verify(b.arrivals, func(r table.Row, words []int64) error {
		grouped := words[rememberedLayout.GroupWord(byMember)] == stableHash([]byte(t.Text(r, textMember)))
		if !t.Ranked(r) || words[wordForget] < 0 || !grouped || words[wordReply] != number.Unset && !b.schemaOfRemembered(r).possibleReply(t.Text(r, textReply)) {
			return errors.New("a remembered write is impossible")
		}
		return nil
	})
}

func (s *schema) possibleReply(reply string) bool {
	var changes []Change
	err := wire.Parse([]byte(reply), func(c *wire.Codec) {
		for more := true; more; {
			changes = append(changes, Change{})
			more = s.codeChange(c, &changes[len(changes)-1], false)
		}
	})
	return err == nil && !slices.ContainsFunc(changes, func(c Change) bool { return c.HasRow && c.Row.verify() != nil })
}
