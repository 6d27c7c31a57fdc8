package board

import (
	"cmp"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/skiplist"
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

	Where, Value []byte // a field, and the value of a group
	// Within is a field too, and Member is the member that the read is about, if any.
	Within, Member []byte
}

// A View is one ranking of a board: its members, one team's or one group's, or its
// teams, in one period. Positions count from 0.
//
// It is valid until the board changes, and a Row from it until the next Row.
// It has room for all that a read needs, so one that is used again allocates
// nothing.
type View struct {
	board  *Board
	period periodRef
	rules  *schema // of the period, which need not be the board's
	schema *rowSchema
	table  table.Table

	// The view is the positions of one index from up to but excluding to. Unless
	// that index is All, they are the rows whose word for it is group.
	// Only Len needs to, so it is -1 until then.
	index    table.Index
	group    int64
	from, to int
	narrowed bool

	// Under WITHIN, the member that has been looked up, and its row.
	member    []byte
	memberRow table.Row

	withTeam     bool
	withPrevious bool  // and that period is kept
	bare         bool  // the query asks to add nothing to a row
	previous     *View // kept for its memory even while not used

	projects   bool        // the period has other fields than the board
	projection *projection // kept for its memory even while not used

	row            Row         // with the period's own fields
	words, last    table.Words // of row, and of the row before it in a walk
	name, teamName dict.NameBuffer
	chunk          [128]table.Row
}

// Open makes v the view of b that q chooses.
func (v *View) Open(b *Board, q Query) error {
	g, err := b.checkQuery(&q)
	if err != nil {
		return err
	}
	p, err := b.findPeriod(q.Period)
	if err == nil {
		v.open(b, p, &q, g)
	}
	return err
}

// Close lets go of the board, so that a View that is kept does not keep it.
func (v *View) Close() {
	v.board, v.table, v.member = nil, table.Table{}, nil
	v.row = Row{texts: v.row.texts[:0]}
	if v.projects {
		v.projects, v.projection.row.Member, v.projection.row.Team = false, nil, nil
	}
	if v.previous != nil {
		v.previous.Close()
	}
}

// checkQuery checks a query's clauses, and returns the group that it names, if any.
func (b *Board) checkQuery(q *Query) (g group, err error) {
	switch {
	case q.Teams && q.Team != nil:
		err = fault.Invalid("TEAMS and TEAM exclude each other")
	case q.Where != nil && q.Within != nil, (q.Where != nil || q.Within != nil) && (q.Teams || q.Team != nil):
		err = fault.Invalid("a read takes at most one of WHERE, WITHIN, TEAM and TEAMS")
	case q.Within != nil && q.Member == nil:
		err = fault.Invalid("WITHIN needs a read about one member, as LB.RANK, LB.STANDINGS and LB.AROUND are: use WHERE")
	case q.Teams && q.WithTeam:
		err = fault.Invalid("TEAMS and WITHTEAM exclude each other")
	case q.Teams:
		err = b.needTeams("TEAMS")
	case q.Team != nil:
		err = b.needTeams("TEAM")
	case q.WithTeam:
		err = b.needTeams("WITHTEAM")
	}
	if err != nil {
		return g, err
	}
	return b.groupOf(q)
}

func (v *View) open(b *Board, p periodRef, q *Query, g group) {
	rows := b.rowsOf(p)
	v.board, v.period, v.withTeam = b, p, q.WithTeam && rows.schema.teams != nil
	if q.Teams {
		v.schema, v.table = cmp.Or(rows.schema.teams, b.schema.teams), b.teamTable(rows)
		v.project(b.schema.teams)
	} else {
		v.schema, v.table = rows.schema.members, b.memberTable(rows)
		v.project(b.schema.members)
	}
	v.rules, v.index, v.from, v.to, v.narrowed, v.member = rows.schema, table.All, 0, v.table.Len(table.All), false, nil
	switch {
	case q.Team != nil && rows.schema.teams == nil:
		v.narrow(table.All, number.Unset) // a final period from before the board had teams
	case q.Team != nil:
		v.narrow(v.schema.byTeam, b.groupNumber(q.Team))
	case q.Within != nil:
		v.narrowToGroup(&g, q.Member)
	case g.field != nil:
		v.narrowToGroup(&g, nil)
	}
	v.row.schema, v.row.Team, v.row.Previous, v.bare = v.schema, nil, 0, !q.WithTeam && !q.WithPrevious

	p.n--
	v.withPrevious = q.WithPrevious && b.keeps(p)
	if v.withPrevious {
		if v.previous == nil {
			v.previous = new(View)
		}
		v.previous.open(b, p, &Query{Team: q.Team, Teams: q.Teams}, g)
	}
}

// narrow makes v one group's part of an index, or an empty view if group is unset.
func (v *View) narrow(x table.Index, group int64) {
	v.narrowed = true
	if group == number.Unset {
		v.table, v.to, v.member = table.Table{}, 0, nil
		return
	}
	v.index, v.group, v.from, v.to = x, group, v.table.GroupStart(x, group), -1
}

// Len returns the number of rows that have a position.
func (v *View) Len() int {
	if v.to < 0 {
		v.to = v.table.GroupEnd(v.index, v.group)
	}
	return v.to - v.from
}

func (v *View) lookup(member []byte) (table.Row, bool) {
	if v.member != nil && string(member) == string(v.member) {
		return v.memberRow, true
	}
	return v.table.Lookup(member)
}

// Fields returns the fields of the view's rows. They never change.
func (v *View) Fields() []boarddef.Field {
	if v.projects {
		return v.projection.row.Fields()
	}
	return v.schema.fields
}

// Period describes the view's period.
func (v *View) Period() Period { return v.board.describe(v.period.kind, v.period.n) }

// Definition returns the definition of the view's period, which need not be the board's.
func (v *View) Definition() *boarddef.Definition { return v.rules.def }

// Label returns the label of the view's period.
func (v *View) Label() string { return v.board.label(v.period) }

// PreviousLabel returns the label of the period that WithPrevious looks at, or
// "" if there is none.
func (v *View) PreviousLabel() string {
	if !v.withPrevious {
		return ""
	}
	return v.previous.Label()
}

// Stamp returns a value that stays equal for as long as the view's first
// skiplist.StampRows rows read the same. Not every view has one.
func (v *View) Stamp() (skiplist.Stamp, bool) {
	if v.index != table.All || !v.bare || v.projects {
		return skiplist.Stamp{}, false
	}
	return v.table.Stamp()
}

// locate returns the position in the index of a row of the table, which is -1 if
// the row is not ranked, and reports whether the view shows that row.
func (v *View) locate(r table.Row) (position int, shown bool) {
	if v.index != table.All && v.table.Word(r, v.schema.GroupWord(v.index)) != v.group {
		return -1, false
	}
	position, ranked := v.table.Position(v.index, r)
	// A closed period may keep its unranked rows, but shows none.
	return position, ranked || v.board.isOpen(v.period)
}

// Position returns a member's position, if it has one.
func (v *View) Position(member []byte) (int, bool) {
	r, ok := v.lookup(member)
	if !ok {
		return 0, false
	}
	position, _ := v.locate(r)
	return position - v.from, position >= 0
}

// Find returns a member's row, hidden or not, or nil.
func (v *View) Find(member []byte) *Row {
	r, ok := v.lookup(member)
	if !ok {
		return nil
	}
	position, shown := v.locate(r)
	if !shown {
		return nil
	}
	v.load(r, member)
	if position >= 0 {
		v.row.Rank = v.rankAt(position, v.row.words)
	}
	return v.shown()
}

// load makes v.row the row with a name, with no rank yet.
func (v *View) load(r table.Row, name []byte) {
	row := &v.row
	row.Rank, row.Member, row.words = 0, name, v.table.Words(r, &v.words)
	if len(v.schema.textFields) > 0 {
		row.loadTexts(&v.table, r)
	}
	if v.withTeam {
		row.Team = nil
		if team := row.words[v.schema.teamWord]; team != number.Unset {
			row.Team = v.board.groups.Name(table.Row(team), &v.teamName)
		}
	}
	if v.withPrevious {
		row.Previous = v.previous.rankOf(r)
	}
}

// rankOf returns the rank of the member or team that has a number in its roster,
// or 0. Only a kind with several periods has a previous one, and its rows are numbered.
func (v *View) rankOf(n table.Row) int {
	r, ok := v.table.Find(&table.Member{Number: n})
	if !ok {
		return 0
	}
	position, _ := v.locate(r)
	if position < 0 {
		return 0
	}
	return v.rankAt(position, v.table.Words(r, &v.words))
}

// rankAt returns the rank in the view of the row at a position of the index.
func (v *View) rankAt(position int, words []int64) int {
	rank := v.schema.rankAt(&v.table, v.index, position, words)
	if v.schema.ranks == boarddef.RanksDense && v.from > 0 {
		return rank - v.table.DenseRanks(v.index, v.from-1)
	}
	return rank - v.from
}
