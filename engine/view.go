package engine

import (
	"cmp"
	"iter"
	"strconv"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A View is one of a board's rankings: its members, one team's or one group's
// members, or its teams, in one period. It holds no data. Each read is of one instant, and a
// method that returns a View leaves its receiver as it was.
type View struct {
	handle
	query board.Query

	selection board.Selection // less Offset and Count
}

// AllRows is the count with which a read asks for all rows. Other counts are at least 1.
const AllRows = board.AllRows

// Period returns the view in another period: the open one of a kind ("month"),
// one before that ("month:-1"), or one by its label ("2026-01").
func (v View) Period(period string) View {
	v.query.Period = borrow(period)
	return v
}

// Teams returns the view of the table of teams, whose members are the teams.
func (v View) Teams() View {
	v.query.Teams = true
	return v
}

// Team returns the view of one team's members, ranked among themselves.
func (v View) Team(team string) View {
	v.query.Team = borrow(team)
	return v
}

// WithTeam returns the view with [Row.Team] filled in.
func (v View) WithTeam() View {
	v.query.WithTeam = true
	return v
}

// WithPrevious returns the view with [Row.Previous] filled in: the row's rank
// in the same view of the period before.
func (v View) WithPrevious() View {
	v.query.WithPrevious = true
	return v
}

// Between keeps [View.Top], [View.Range], [View.Rows] and [View.Count] to the rows whose
// first term, a plain field, lies from low to high inclusive. An unset bound is no bound.
// The rows keep their ranks. Other reads refuse such a view.
func (v View) Between(low, high Value) View {
	v.selection.Low, v.selection.High = []byte("-inf"), []byte("inf")
	if low.set {
		v.selection.Low = low.bytes()
	}
	if high.set {
		v.selection.High = high.bytes()
	}
	return v
}

// WithTies has [View.Top] and [View.Range] go on past their count for as long as
// rows share the last one's rank.
func (v View) WithTies() View {
	v.selection.WithTies = true
	return v
}

var views = sync.Pool{New: func() any { return new(board.View) }}

// readWith lends read a board.View that is not open yet. count is how many rows it may read.
func (v *View) readWith(count int, read func(*board.Board, *board.View) error) error {
	if err := board.CheckCount(count); err != nil {
		return err
	}
	if v.selection.Low != nil {
		return fault.Invalid("Between is only for Top, Range, Rows and Count")
	}
	view := views.Get().(*board.View)
	defer views.Put(view)
	defer view.Close()
	lend := func(b *board.Board) error { return read(b, view) }
	if isLong(count) {
		return v.readFrozenBoard(lend)
	}
	return v.readBoard(lend)
}

// tryRead lends read the view, opened.
func (v *View) tryRead(count int, read func(*board.View) error) error {
	return v.readWith(count, func(b *board.Board, view *board.View) error {
		if err := view.Open(b, v.query); err != nil {
			return err
		}
		return read(view)
	})
}

// read is tryRead for a read that cannot fail.
func (v *View) read(count int, read func(*board.View)) error {
	return v.tryRead(count, func(view *board.View) error {
		read(view)
		return nil
	})
}

// takeSelection moves the selection out of v, for a read that goes by it.
func (v *View) takeSelection(offset, count int) board.Selection {
	selection := v.selection
	selection.Offset, selection.Count, v.selection = offset, count, board.Selection{}
	return selection
}

// readSelected gives read the positions of up to count of the selected rows.
func (v View) readSelected(offset, count int, read func(view *board.View, from, to int)) error {
	selection := v.takeSelection(offset, count)
	return v.tryRead(count, func(view *board.View) error {
		from, to, err := view.Select(selection)
		if err == nil {
			read(view, from, to)
		}
		return err
	})
}

func collect(view *board.View, from, to int) []Row {
	rows := make([]Row, 0, to-from)
	for row := range view.Walk(from, to) {
		rows = append(rows, newRow(row))
	}
	return rows
}

// Count returns the number of rows, less the unranked ones.
func (v View) Count() (n int, err error) {
	selection := v.takeSelection(0, AllRows)
	err = v.tryRead(1, func(view *board.View) error {
		from, to, err := view.Select(selection)
		n = to - from
		return err
	})
	return n, err
}

// Top returns the best count rows.
func (v View) Top(count int) ([]Row, error) { return v.Range(0, count) }

// Range returns up to count rows, after skipping the best offset.
func (v View) Range(offset, count int) (rows []Row, err error) {
	if err := checkOffset(offset); err != nil {
		return nil, err
	}
	err = v.readSelected(offset, count, func(view *board.View, from, to int) { rows = collect(view, from, to) })
	return rows, err
}

// Rows yields all rows, best first, as they are when a loop over it begins. It holds no
// lock, so the loop may be slow, and may write to the board. But the old version of what
// changes in the board stays in memory until the loop ends.
//
// If the view cannot be read, Rows yields that error and nothing else.
func (v View) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		err := v.readSelected(0, AllRows, func(view *board.View, from, to int) {
			for row := range view.Walk(from, to) {
				if !yield(newRow(row), nil) {
					return
				}
			}
		})
		if err != nil {
			yield(Row{}, err)
		}
	}
}

func checkOffset(offset int) error {
	if offset < 0 {
		return fault.Invalid("offset is at least 0, not " + strconv.Itoa(offset))
	}
	return nil
}

// Rank returns a member's row, if it has one. An unranked row has rank 0.
func (v View) Rank(member string) (row Row, found bool, err error) {
	v.query.Member = borrow(member)
	err = v.read(1, func(view *board.View) {
		if r := view.Find(borrow(member)); r != nil {
			row, found = newRow(r), true
		}
	})
	return row, found, err
}

// Standings is the top of a view, and one member's place in it.
type Standings struct {
	Count int // of all rows
	Top   []Row
	Row   *Row // nil if the member has none
}

// Standings returns the best count rows and a member's row, of one instant.
func (v View) Standings(member string, count int) (s Standings, err error) {
	v.query.Member = borrow(member)
	err = v.read(count, func(view *board.View) {
		from, to := view.Top(count, 0)
		s.Count, s.Top = view.Len(), collect(view, from, to)
		if r := view.Find(borrow(member)); r != nil {
			s.Row = new(newRow(r))
		}
	})
	return s, err
}

// Around returns count rows with the member's in the middle, or as near to it as
// the ends of the ranking allow. There are none if the member has no position.
func (v View) Around(member string, count int) (rows []Row, err error) {
	v.query.Member = borrow(member)
	err = v.read(count, func(view *board.View) {
		from, to := view.Around(borrow(member), count)
		rows = collect(view, from, to)
	})
	return rows, err
}

// Among returns the rows of those members that have a position, once each, in
// the view's order and with its ranks.
func (v View) Among(members ...string) (rows []Row, err error) {
	err = v.read(max(len(members), 1), func(view *board.View) {
		for _, position := range view.Among(borrowAll(members)) {
			rows = append(rows, newRow(view.At(position)))
		}
	})
	return rows, err
}

// Place returns the rank that a new row would get with the values of some [Set]
// clauses, whatever Qualify and Cap say. Nothing is written.
func (v View) Place(values ...Clause) (rank int, err error) {
	var w rowWrite
	for i := range values {
		c := &values[i]
		if c.role != roleUpdate || c.verb != board.Set {
			return 0, fault.Invalid("Place takes only Set clauses")
		}
		operand, err := w.operand(&v, c)
		if err != nil {
			return 0, err
		}
		w.Updates = append(w.Updates, board.Update{Field: borrow(c.field), Value: operand})
	}
	err = v.tryRead(1, func(view *board.View) (err error) {
		rank, err = view.Place(w.Updates)
		return err
	})
	return rank, err
}

// Page returns the count rows after a cursor, and the cursor of the next page.
// A walk starts and ends with the empty cursor, and keeps to the period in
// which it began. A row that does not move meanwhile appears exactly once.
func (v View) Page(cursor string, count int) (rows []Row, next string, err error) {
	err = v.readWith(count, func(b *board.Board, view *board.View) error {
		from, to, after, err := view.OpenPage(b, v.query, borrow(cmp.Or(cursor, board.NoCursor)), count)
		if err != nil {
			return err
		}
		rows = collect(view, from, to)
		if after != board.NoCursor {
			next = after
		}
		return nil
	})
	return rows, next, err
}
