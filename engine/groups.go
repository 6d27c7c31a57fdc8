package engine

import (
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// Where returns the view of one [Group]: the rows that have a value in the
// field, ranked among themselves. A view has at most one of Where, Within,
// Team and Teams.
func (v View) Where(field string, value Value) View {
	v.query.Where, v.query.Value = borrow(field), value.bytes()
	return v
}

// Within is like [View.Where], for the group of the member that is given to
// [View.Rank], [View.Standings] or [View.Around]. Other reads refuse it.
func (v View) Within(field string) View {
	v.query.Within = borrow(field)
	return v
}

// A GroupCount is one value of a [Group]'s field, and how many ranked rows have it.
type GroupCount struct {
	Value Value
	Rows  int
}

// Groups lists up to count groups of a field in the view's period, in the order
// of their values. They are those after a value, or from the first if it is unset.
func (v View) Groups(field string, after Value, count int) (groups []GroupCount, err error) {
	err = v.tryRead(count, func(view *board.View) error {
		listed, err := view.Groups(borrow(field), after.bytes(), count)
		if err != nil {
			return err
		}
		for g := range listed {
			groups = append(groups, GroupCount{Value{number: g.Value, text: g.Text, set: true}, g.Rows})
		}
		return nil
	})
	return groups, err
}
