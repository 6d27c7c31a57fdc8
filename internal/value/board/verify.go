package board

import (
	"cmp"
	"errors"
	"fmt"
	"math"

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
	err := cmp.Or(verifyNames("a member", b.members), verifyNames("a team", b.teams), b.verifyRemembered())
	for p := range b.allRows {
		err = cmp.Or(err, b.verifyPeriod(p))
	}
	if err != nil {
		return err
	}
	return b.Check()
}

func verifyNames(what string, names *table.Roster) error {
	for n := range names.Numbers {
		if err := CheckName(what, names.Name(n, nil)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Board) verifyPeriod(p *periodRows) error {
	if p.teams.Size() != p.teams.Len(table.All) {
		return errors.New("a team is hidden")
	}
	return cmp.Or(b.verifyRows(p.schema.members, b.memberTable(p)), b.verifyRows(p.schema.teams, b.teamTable(p)))
}

func (b *Board) verifyRows(s *rowSchema, t table.Table) error {
	row := Row{schema: s}
	return t.Verify(b.arrivals, func(r table.Row, words []int64) error {
		row.words = words
		row.loadTexts(t.Rows, r)
		return cmp.Or(CheckName("a name", t.Name(r, nil)), row.verify())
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
	return t.Verify(b.arrivals, func(r table.Row, words []int64) error {
		reply := Change{Row: Row{schema: b.schema.members}}
		err := wire.Parse([]byte(t.Text(r, textReply)), func(c *wire.Codec) { b.codeChange(c, &reply) })
		grouped := words[rememberedLayout.GroupWord(byMember)] == stableHash([]byte(t.Text(r, textMember)))
		if err != nil || !t.Ranked(r) || words[wordForget] < 0 || !grouped {
			return errors.New("a remembered write is impossible")
		}
		if reply.HasRow {
			return reply.Row.verify()
		}
		return nil
	})
}
