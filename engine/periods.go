package engine

import (
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A Period describes one of a board's periods.
type Period struct {
	Label      string    // for [View.Period]
	Start, End time.Time // in UTC; zero where there is no bound
	Rows       int
}

// Periods lists the periods that are kept, open ones too: kinds in the order of
// the definition, and newest first within a kind. On a board with [Every] it refuses
// to list more than 100,000; see [Board.FindPeriods].
func (b *Board) Periods() ([]Period, error) { return b.FindPeriods(PeriodFilter{}) }

// A PeriodFilter chooses some of a board's periods. The zero value chooses all.
type PeriodFilter struct {
	// Kind, unless empty, keeps the list to one kind: one of [Definition.Periods], or
	// its name in a read, such as "every".
	Kind PeriodKind
	// Final keeps it to the periods whose [Definition.Grace] is over.
	Final bool
	// Count, unless 0, keeps it to the first that remain. With -1 there is no limit.
	Count int
}

// FindPeriods is [Board.Periods] for the periods that a filter chooses.
func (b *Board) FindPeriods(f PeriodFilter) (periods []Period, err error) {
	listing := board.Listing{Final: f.Final, HasCount: f.Count != 0, Count: f.Count}
	if f.Kind != "" {
		listing.Kind = []byte(f.Kind)
	}
	err = b.readBoard(func(stored *board.Board) error {
		for _, kind := range stored.Definition().Periods {
			if strings.Join(kind.Arguments(), " ") == string(f.Kind) {
				listing.Kind = []byte(kind.Name())
			}
		}
		_, found, err := stored.Periods(listing)
		if err != nil {
			return err
		}
		for p := range found {
			periods = append(periods, Period{p.Label, timeOf(p.Start), timeOf(p.End), p.Rows})
		}
		return nil
	})
	return periods, err
}

// NextRound ends the open [Round] if it has that label, and returns the label of the round
// that is then open. An earlier label changes nothing, so a retry is safe.
func (b *Board) NextRound(label string) (open string, err error) {
	o := op.NextRound{Key: b.key, Label: borrow(label)}
	err = b.write(&o)
	return o.Open, err
}
