package board

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/olddict"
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
	err := cmp.Or(verifyNames("a member", &b.marks), verifyNames("a team", &b.teamNames), b.verifyRemembered())
	for i := range b.series {
		err = cmp.Or(err, b.verifySeries(&b.series[i]))
	}
	if err != nil {
		return err
	}
	return b.Check()
}

func verifyNames(what string, names *dict.Dict) error {
	for id := range dict.ID(names.Len()) {
		if err := CheckName(what, names.Name(id)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Board) verifySeries(s *series) error {
	if s.teams.Size() != s.teams.Len(table.All) {
		return errors.New("a team is hidden")
	}
	err := cmp.Or(b.verifyRows(b.members, s.members), b.verifyRows(b.teams, s.teams))
	for i, c := range s.closed {
		if c.first > c.last || c.last < s.first || c.last >= s.open || i > 0 && c.first <= s.closed[i-1].last {
			return errors.New("its closed periods are out of order")
		}
		if !s.sharesRows(i) {
			err = cmp.Or(err, b.verifyRows(b.members, c.members.Rows()))
		}
		err = cmp.Or(err, b.verifyRows(b.teams, c.teams.Rows()))
	}
	return err
}

// verifyRows takes a nil schema for the teams of a board that has none.
func (b *Board) verifyRows(s *schema, rows table.Rows) error {
	if s == nil {
		return nil
	}
	row := Row{schema: s}
	return s.Verify(rows, b.arrivals, func(r table.Row, words []int64) error {
		if s.Teams && words[s.Team] != number.Unset && b.teamName(words[s.Team]) == nil {
			return errors.New("a row's team is missing")
		}
		row.words = words
		row.loadTexts(rows, r)
		return cmp.Or(CheckName("a name", rows.Name(r)), row.verify())
	})
}

func (r *Row) verify() error {
	for i, field := range r.Fields() {
		v, set := r.Value(i)
		possible := true
		switch {
		case field.Type == number.Text && set:
			possible = v.Word == 0 && len(r.Text(i)) <= boarddef.MaxText
		case field.Type == number.Text:
			possible = r.Text(i) == ""
		case field.Type == number.Float && set:
			possible = math.Abs(v.Float()) <= math.MaxFloat64
		}
		if !possible {
			return fmt.Errorf("a value of field '%s' is impossible", field.Name)
		}
	}
	return nil
}

func (b *Board) verifyRemembered() error {
	t := b.remembered
	return rememberedLayout.Verify(t, b.arrivals, func(r table.Row, words []int64) error {
		reply := Change{Row: Row{schema: b.members}}
		err := wire.Parse([]byte(t.Text(r, textReply)), func(c *wire.Codec) { b.codeChange(c, &reply) })
		if err != nil || t.Hidden(r) || words[wordForget] < 0 || words[rememberedLayout.Team] != memberHash([]byte(t.Text(r, textMember))) {
			return errors.New("a remembered write is impossible")
		}
		if reply.HasRow {
			return reply.Row.verify()
		}
		return nil
	})
}
