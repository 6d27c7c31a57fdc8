package board

import (
	"iter"
	"slices"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Query is the clauses that choose a view. A nil slice is a clause not given.
type Query struct {
	Period       []byte
	Team         []byte
	Teams        bool
	WithTeam     bool
	WithPrevious bool
}

// A View is one ranking of a board: its members, one team's, or its teams, in
// one period. Positions count from 0.
//
// It is valid until the board changes, and a Row from it until the next Row.
// It has room for all that a read needs, so one that is used again allocates
// nothing.
type View struct {
	board    *Board
	period   periodRef
	schema   *schema
	rows     table.Rows
	table    *table.Table // rows, if they are a Table, which is quicker to read directly
	index    table.Index
	team     int64
	from, to int // the part of the index that is the view
	withTeam bool

	previous     *View // kept for its memory even while not used
	withPrevious bool

	row           Row
	scratch, last [boarddef.MaxFields + 3]int64
	chunk         [128]table.Row
}

// Open makes v the view of b that q chooses.
func (v *View) Open(b *Board, q Query) error {
	if err := b.checkQuery(&q); err != nil {
		return err
	}
	p, err := b.findPeriod(q.Period)
	if err == nil {
		v.open(b, p, &q)
	}
	return err
}

// Close lets go of the board, so that a View that is kept does not keep it.
func (v *View) Close() {
	v.board, v.rows, v.table = nil, nil, nil
	v.row = Row{texts: v.row.texts[:0]}
	if v.previous != nil {
		v.previous.Close()
	}
}

func (b *Board) checkQuery(q *Query) error {
	switch {
	case q.Teams && q.Team != nil:
		return fault.Invalid("TEAMS and TEAM exclude each other")
	case q.Teams && q.WithTeam:
		return fault.Invalid("TEAMS and WITHTEAM exclude each other")
	case q.Teams:
		return b.needTeams("TEAMS")
	case q.Team != nil:
		return b.needTeams("TEAM")
	case q.WithTeam:
		return b.needTeams("WITHTEAM")
	}
	return nil
}

func (v *View) open(b *Board, p periodRef, q *Query) {
	v.board, v.period, v.schema, v.index, v.withTeam = b, p, b.members, table.All, q.WithTeam
	if q.Teams {
		v.schema = b.teams
	}
	v.rows = b.series[p.series].rows(p.n, q.Teams)
	v.table, _ = v.rows.(*table.Table)
	v.from, v.to = 0, v.rows.Len(table.All)
	if q.Team != nil {
		v.narrow(q.Team)
	}
	v.row.schema, v.row.Team, v.row.Previous = v.schema, nil, 0

	p.n--
	if v.withPrevious = q.WithPrevious && b.keeps(p); v.withPrevious {
		if v.previous == nil {
			v.previous = new(View)
		}
		v.previous.open(b, p, &Query{Team: q.Team, Teams: q.Teams})
	}
}

// narrow makes v one team's part of the index by team.
func (v *View) narrow(team []byte) {
	v.index, v.team, v.to = table.ByTeam, -1, 0
	if id, ok := v.board.teamNames.Find(team); ok {
		v.team = int64(id)
		v.last[v.schema.Team] = v.team
		v.from = v.rows.Seek(v.index, table.Probe{Words: v.last[:]})
		v.to = v.rows.Seek(v.index, table.Probe{Words: v.last[:], After: true})
	}
}

// Len returns the number of rows that have a position.
func (v *View) Len() int { return v.to - v.from }

// Fields returns the fields of the view's rows. They never change.
func (v *View) Fields() []boarddef.Field { return v.schema.fields }

// Label returns the label of the view's period.
func (v *View) Label() string {
	return v.board.calendar(&v.board.series[v.period.series]).Label(v.period.n)
}

// PreviousLabel returns the label of the period that WithPrevious looks at, or
// "" if there is none.
func (v *View) PreviousLabel() string {
	if !v.withPrevious {
		return ""
	}
	return v.previous.Label()
}

// locate finds a member's row in the view, and its position in the index, which
// is -1 if the row is hidden.
func (v *View) locate(member []byte) (r table.Row, position int, ok bool) {
	r, ok = v.rows.Find(member)
	if !ok || v.index == table.ByTeam && v.rows.Words(r, v.scratch[:])[v.schema.Team] != v.team {
		return 0, 0, false
	}
	position, ok = v.rows.Position(v.index, r)
	if ok {
		return r, position, true
	}
	// A closed period does not have the rows that were hidden when it ended.
	return r, -1, v.period.n == v.board.series[v.period.series].open
}

// Position returns a member's position, if it has one.
func (v *View) Position(member []byte) (int, bool) {
	_, position, ok := v.locate(member)
	return position - v.from, ok && position >= 0
}

// Find returns a member's row, hidden or not, or nil.
func (v *View) Find(member []byte) *Row {
	r, position, ok := v.locate(member)
	if !ok {
		return nil
	}
	v.load(r)
	if position >= 0 {
		v.row.Rank = v.rankAt(position, v.row.words)
	}
	return &v.row
}

// load makes v.row a row, with no rank yet.
func (v *View) load(r table.Row) {
	row := &v.row
	row.Rank = 0
	if v.table != nil {
		row.Member, row.words = v.table.Row(r)
	} else {
		row.Member, row.words = v.rows.Name(r), v.rows.Words(r, v.scratch[:])
	}
	if len(v.schema.Texts) > 0 {
		row.loadTexts(v.rows, r)
	}
	if v.withTeam {
		row.Team = v.board.teamName(row.words[v.schema.Team])
	}
	if v.withPrevious {
		row.Previous = 0
		if v.previous.Find(row.Member) != nil {
			row.Previous = v.previous.row.Rank
		}
	}
}

// rankAt returns the rank in the view of the row at a position of the index.
func (v *View) rankAt(position int, words []int64) int {
	rank := v.schema.rankAt(v.rows, v.index, position, words)
	if v.schema.ranks == boarddef.RanksDense && v.from > 0 {
		return rank - v.rows.Groups(v.index, v.from-1)
	}
	return rank - v.from
}

// Walk yields the rows at the positions from up to but excluding to.
func (v *View) Walk(from, to int) iter.Seq[*Row] {
	return func(yield func(*Row) bool) { v.walk(from, to, yield) }
}

func (v *View) walk(from, to int, yield func(*Row) bool) {
	rank := 0
	for position := from; position < to; {
		chunk := v.chunk[:min(len(v.chunk), to-position)]
		v.rows.Fill(v.index, chunk, v.from+position)
		if v.table != nil {
			v.table.TouchRows(chunk)
		}
		for _, r := range chunk {
			v.load(r)
			if v.schema.ranks == boarddef.RanksDistinct {
				rank = position + 1
			} else {
				rank = v.nextRank(rank, position)
			}
			v.row.Rank = rank
			if !yield(&v.row) {
				return
			}
			position++
		}
	}
}

// nextRank returns the shared or dense rank of v.row from that of the row before
// it in a walk, which is 0 at the start.
func (v *View) nextRank(rank, position int) int {
	s, words := v.schema, v.row.words
	switch {
	case rank == 0:
		rank = v.rankAt(v.from+position, words)
	case s.Terms[:s.rankTerms].Compare(v.last[:], words) == 0:
		return rank
	case s.ranks == boarddef.RanksDense:
		rank++
	default:
		rank = position + 1
	}
	copy(v.last[:], words)
	return rank
}

// AllRows is the count that asks for all rows.
const AllRows = -1

// CheckCount checks the count of a read.
func CheckCount(count int) error {
	if count < 1 && count != AllRows {
		return fault.Invalid("count is at least 1, or -1 for all rows, not " + strconv.Itoa(count))
	}
	return nil
}

// Top returns the positions of up to count rows after the first offset.
func (v *View) Top(count, offset int) (from, to int) {
	from = min(offset, v.Len())
	if count == AllRows {
		return from, v.Len()
	}
	return from, from + min(count, v.Len()-from)
}

// Around returns the positions of count rows around a member's.
func (v *View) Around(member []byte, count int) (from, to int) {
	position, ok := v.Position(member)
	if !ok {
		return 0, 0
	}
	_, count = v.Top(count, 0)
	from = max(0, min(position-(count-1)/2, v.Len()-count))
	return from, from + count
}

// Among returns the positions of those members that have one, once each and in
// order.
func (v *View) Among(members [][]byte) []int {
	var positions []int
	for _, member := range members {
		if position, ok := v.Position(member); ok {
			positions = append(positions, position)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// At returns the row at a position.
func (v *View) At(position int) *Row {
	v.walk(position, position+1, func(*Row) bool { return true })
	return &v.row
}
