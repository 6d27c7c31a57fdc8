package standings

import (
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

const (
	// maxBytes bounds the names and texts of one Table.
	maxBytes = 8 << 20
	// A group that starts with this many masked rows counts as having no others.
	maxMaskedRows = 100
)

var errTooLarge = fault.Invalid("these rows hold more than 8 MiB of text: ask for fewer rows")

// A Table is some rows of one view of a board.
type Table struct {
	Definition *boarddef.Definition // of the period
	Fields     []boarddef.Field
	Period     board.Period
	Ended      bool   // the period is closed, and perhaps final
	Compared   string // the label of the period before, if it is kept
	Count      int    // of all the view's rows
	From       int    // the position of the first of Rows
	// Rows is empty if the address names a member that has no rank in the view.
	Rows []Row
}

// A Row is a row of a Table. A rank of 0 is no rank, and a team of "" no team.
type Row struct {
	Rank, Previous int
	Member, Team   string
	// Masked says that the member is hidden, though the period still ranks it. The
	// row then has no name, and its texts are unset.
	Masked bool
	Cells  []Cell // by field
}

// A Cell is the value of a field. If its type is TEXT, only Text has the value.
type Cell struct {
	number.Value
	Text string
	Set  bool
}

// String returns the value as replies print it.
func (c Cell) String() string {
	if c.Type == number.Text {
		return c.Text
	}
	return string(c.Append(nil))
}

// A Board is a board under the DB's lock.
type Board struct {
	*board.Board
	now int64
}

// Read calls read with the board of an address. It waits for no other key's build.
func Read(db *core.DB, at Address, read func(Board) error) error {
	key := []byte(at.Key)
	return db.ReadKeys(at.DB, func(space *state.Space) error {
		b, ok := boardAt(space, key)
		if !ok {
			return fault.New(fault.ErrNoBoard, "there is no board called "+fault.Quote(key))
		}
		return read(b)
	}, key)
}

// boardAt, unlike a command, finds no board at a missing key under a template.
func boardAt(space *state.Space, name []byte) (Board, bool) {
	key := space.Find(name)
	b, ok := key.Value().(*board.Board)
	return Board{b, space.Now()}, ok
}

// Opened reports whether the board has reached its OPENS.
func (b Board) Opened() bool { return b.Definition().Opens <= b.now }

// Ended reports whether a period of the board is closed, and perhaps final.
func (b Board) Ended(p board.Period) bool { return p.HasEnd && p.End <= b.now }

// MasksGroup reports whether all the rows of a group are masked. The group's text
// is then theirs alone, and must not be shown either.
func (b Board) MasksGroup(q board.Query) bool {
	var group board.View
	if group.Open(b.Board, q) != nil {
		return true
	}
	for position := range min(group.Len(), maxMaskedRows) {
		if !b.Hides(group.At(position).Member) {
			return false
		}
	}
	return true
}

// Table copies the rows that an address chooses. It cuts texts to maxText bytes,
// except those of groups, which an address may have to name.
func (b Board) Table(at Address, maxText int) (*Table, error) {
	masks := func(name []byte) bool { return at.View != ViewTeams && b.Hides(name) }
	searching := at.Member != ""
	if masks([]byte(at.Member)) {
		at.Member = "" // The search goes as for an unknown name.
	}
	var view board.View
	if err := view.Open(b.Board, at.query(b.Definition())); err != nil {
		return nil, err
	}
	from, to := view.Top(at.Rows, at.Offset)
	switch {
	case at.Member != "":
		from, to = view.Around([]byte(at.Member), at.Rows)
	case searching:
		from, to = 0, 0
	}
	t := &Table{
		Definition: view.Definition(), Fields: view.Fields(), Period: view.Period(), Compared: view.PreviousLabel(),
		Ended: b.Ended(view.Period()), Count: view.Len(), From: from, Rows: make([]Row, 0, to-from),
	}
	size := 0
	for r := range view.Walk(from, to) {
		row := copyRow(r, masks(r.Member), maxText)
		size += row.size()
		if size > maxBytes {
			return nil, errTooLarge
		}
		t.Rows = append(t.Rows, row)
	}
	return t, nil
}

func copyRow(r *board.Row, masked bool, maxText int) Row {
	row := Row{Rank: r.Rank, Previous: r.Previous, Team: string(r.Team), Masked: masked, Cells: make([]Cell, len(r.Fields()))}
	if !masked {
		row.Member = string(r.Member)
	}
	for i := range row.Cells {
		cell := &row.Cells[i]
		cell.Value, cell.Set = r.Value(i)
		switch {
		case cell.Type != number.Text:
		case masked:
			cell.Set = false
		case r.Fields()[i].Group:
			cell.Text = string(r.Text(i))
		default:
			cell.Text = string(r.Text(i)[:min(len(r.Text(i)), maxText)])
		}
	}
	return row
}

func (r *Row) size() int {
	n := len(r.Member) + len(r.Team)
	for _, cell := range r.Cells {
		n += len(cell.Text)
	}
	return n
}
