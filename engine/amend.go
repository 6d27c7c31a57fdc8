package engine

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// An Amender corrects the rows of one period, be it open, closed or final. No other
// period changes. Its methods that return a rank give the row's afterwards, or 0.
type Amender struct {
	board  *Board
	period string
	teams  bool
}

// Amend returns an Amender for the members' rows in a period, which is named as for [View.Period].
func (b *Board) Amend(period string) Amender { return Amender{board: b, period: period} }

// Teams returns an Amender for the teams' rows in the same period.
func (a Amender) Teams() Amender {
	a.teams = true
	return a
}

// Write changes a row's fields, and creates the row if there is none. A row that exists
// keeps its place among ties. The only option that it takes is [ID].
func (a Amender) Write(name string, clauses ...Clause) (rank int, err error) {
	var w rowWrite
	if err := w.set(&Board{a.board.Period(a.period)}, name, clauses); err != nil {
		return 0, err
	}
	if w.If != board.Always || w.WithRow || w.HasAt || len(w.Expectations) > 0 {
		return 0, fault.Invalid("an amendment takes only Set, Add, Max, Min, Unset and ID")
	}
	return a.amend(board.UpdateRow, w.Write)
}

// Delete removes a row, and takes a member's values off its team's row.
func (a Amender) Delete(name string) error {
	_, err := a.amend(board.DeleteRow, board.Write{Member: borrow(name)})
	return err
}

// Hide takes a member's row out of the ranking of a final period, which [Board.Hide] does not reach.
func (a Amender) Hide(member string) error {
	_, err := a.amend(board.HideRow, board.Write{Member: borrow(member)})
	return err
}

// Show puts a hidden row back into the ranking of a final period.
func (a Amender) Show(member string) (rank int, err error) {
	return a.amend(board.ShowRow, board.Write{Member: borrow(member)})
}

func (a Amender) amend(action board.Action, w board.Write) (rank int, err error) {
	o := op.Amend{Key: a.board.key, Amendment: board.Amendment{Period: borrow(a.period), Action: action, Teams: a.teams, Write: w}}
	if err := a.board.write(&o); err != nil {
		return 0, err
	}
	return o.Result.Rank, nil
}
