package model

import (
	"cmp"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A choice is what the clauses of a read say.
type choice struct {
	period, team                  string
	teams, withTeam, withPrevious bool
	group                         *field // of WHERE or WITHIN
	groupValue                    *value // nil in no group

	offset   int
	withTies bool
	bounds   []string // of BETWEEN
	sets     []string // of LB.PLACE: fields and values by turns
	after    *string  // of LB.GROUPS
}

// viewClauses are those that most reads take.
var viewClauses = []string{"PERIOD", "TEAM", "TEAMS", "WHERE", "WITHTEAM", "WITHPREVIOUS"}

func viewClausesAnd(more ...string) []string { return slices.Concat(viewClauses, more) }

func (b *board) parseChoice(args *words, allowed []string) choice {
	c, subsets := choice{period: b.kinds[0].name()}, 0
	for args.more() {
		clause := args.keyword()
		require(slices.Contains(allowed, clause))
		switch clause {
		case "PERIOD":
			c.period = args.next()
		case "TEAM":
			c.team, subsets = args.next(), subsets+1
		case "TEAMS":
			c.teams, subsets = true, subsets+1
		case "WHERE":
			c.group, subsets = b.groupField(args.next()), subsets+1
			c.groupValue = c.group.parse(args.next())
		case "WITHIN":
			c.group, subsets = b.groupField(args.next()), subsets+1
		case "WITHTEAM":
			c.withTeam = true
		case "WITHPREVIOUS":
			c.withPrevious = true
		case "OFFSET":
			c.offset = args.intBetween(0, many)
		case "WITHTIES":
			c.withTies = true
		case "BETWEEN":
			c.bounds = args.several(2)
		case "SET":
			c.sets = append(c.sets, args.several(2)...)
		case "AFTER":
			c.after = new(args.next())
		}
	}
	require(subsets <= 1 && (!c.teams || !c.withTeam))
	require(b.teams > 0 || c.team == "" && !c.teams && !c.withTeam)
	return c
}

func (b *board) groupField(name string) *field {
	require(b.field(name).group)
	return b.field(name)
}

// A view is the rows that a read ranks among themselves.
type view struct {
	choice
	board  *board
	table  *table
	rows   []row // those with a position, in order
	ranks  []int
	terms  int // how many decide the order
	before *view
}

// view returns what c chooses. WITHIN chooses the group of member.
func (b *board) view(c choice, member string) *view {
	chosen, before := b.choose(c.period)
	require(chosen != nil || c.bounds == nil && c.sets == nil) // which may be at fault too
	require(chosen != nil, "no such period")
	if c.group != nil && c.groupValue == nil {
		r, _ := find(b.readable(chosen), member)
		c.groupValue = chosen.groupOf(r, c.group)
	}
	v := b.viewOf(chosen, c)
	if c.withPrevious && before != nil {
		v.before = b.viewOf(before, c)
	}
	return v
}

// groupOf returns a row's value in a group, or nil if its period lacks the group.
func (t *table) groupOf(r row, f *field) *value {
	if t.hasLike(f) && t.field(f.name).group {
		return r.values[f.name]
	}
	return nil
}

// readable returns the rows that a read finds by name.
func (b *board) readable(t *table) []row {
	if t.closed {
		return b.ranked(t)
	}
	return t.rows
}

func (b *board) viewOf(t *table, c choice) *view {
	v := &view{choice: c, board: b, table: t, terms: len(t.terms)}
	if c.teams {
		v.terms = t.teams
		v.setRows(v.sorted(t.teamRows))
	} else {
		v.setRows(where(b.ranked(t), v.includes))
	}
	return v
}

func (v *view) order(x, y row) int { return v.table.order(v.terms)(x, y) }

func (v *view) sorted(rows []row) []row { return slices.SortedFunc(slices.Values(rows), v.order) }

// setRows takes rows that are in order, and ranks them.
func (v *view) setRows(rows []row) {
	t, rank := v.table, 0
	v.rows, v.ranks = rows, nil
	for i, r := range v.rows {
		switch {
		case t.ranks != "" && i > 0 && t.compareTerms(v.rows[i-1], r, 0, min(t.rankBy, v.terms)) == 0:
		case t.ranks == "DENSE":
			rank++
		default:
			rank = i + 1
		}
		v.ranks = append(v.ranks, rank)
	}
}

func (v *view) includes(r row) bool {
	if v.group != nil {
		return v.groupValue != nil && v.groupValue.equal(v.table.groupOf(r, v.group))
	}
	return v.team == "" || v.team == v.board.team(v.table, r)
}

// rank is nil for a name without a position, and for any in a nil view.
func (v *view) rank(name string) reply {
	if v == nil || !has(v.rows, name) {
		return casetest.Nil
	}
	return casetest.Int(v.ranks[position(v.rows, name)])
}

func (v *view) print(r row) reply {
	items, fields := []reply{v.rank(r.name), casetest.String(r.name)}, v.board.fields
	if v.teams {
		fields = v.board.teamFields()
	}
	for _, f := range fields {
		items = append(items, cmp.Or(v.table.find(f.name), f).print(r.values[f.name]))
	}
	if team := v.board.team(v.table, r); v.withTeam && team != "" {
		items = append(items, casetest.String(team))
	} else if v.withTeam {
		items = append(items, casetest.Nil)
	}
	if v.withPrevious {
		items = append(items, v.before.rank(r.name))
	}
	return casetest.Array(items...)
}

// named returns a row that is asked for by name, ranked or not.
func (v *view) named(name string) reply {
	rows := v.rows
	if !v.teams {
		rows = where(v.board.readable(v.table), v.includes)
	}
	if r, found := find(rows, name); found {
		return v.print(r)
	}
	return casetest.Nil
}

func (v *view) list(rows []row) reply {
	var items []reply
	for _, r := range rows {
		items = append(items, v.print(r))
	}
	return casetest.Array(items...)
}
