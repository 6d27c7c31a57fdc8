package model

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A choice is what the clauses of a read say.
type choice struct {
	period, team                  string
	teams, withTeam, withPrevious bool
	offset                        int
}

type view struct {
	choice
	board  *board
	table  *table
	rows   []row // those with a position, in order
	ranks  []int
	order  func(x, y row) int
	before *view
}

func (b *board) parseChoice(args *words) choice {
	c := choice{period: b.kinds[0].unit}
	for args.more() {
		switch args.keyword() {
		case "PERIOD":
			c.period = args.next()
		case "TEAM":
			c.team = args.next()
		case "TEAMS":
			c.teams = true
		case "WITHTEAM":
			c.withTeam = true
		case "WITHPREVIOUS":
			c.withPrevious = true
		case "OFFSET":
			c.offset = args.int()
		default:
			require(false)
		}
	}
	if c.team != "" || c.withTeam {
		require(!c.teams && b.teams > 0)
	}
	require(!c.teams || b.teams > 0)
	return c
}

func (b *board) openView() *view { return b.viewOf(b.open()[0], choice{}) }

func (b *board) view(c choice) *view {
	chosen, before := b.choose(c.period)
	v := b.viewOf(chosen, c)
	if c.withPrevious && before != nil {
		v.before = b.viewOf(before, c)
	}
	return v
}

func (b *board) viewOf(t *table, c choice) *view {
	v, rankBy := &view{choice: c, board: b, table: t}, b.rankBy
	if c.teams {
		v.order, rankBy = b.order(b.teams), min(rankBy, b.teams)
		v.rows = slices.SortedFunc(slices.Values(t.teams), v.order)
	} else {
		v.order = b.order(len(b.terms))
		v.rows = slices.DeleteFunc(b.visible(t), func(r row) bool { return !v.includes(r) })
	}
	rank := 0
	for i, r := range v.rows {
		switch {
		case b.ranks != "" && i > 0 && b.compareTerms(v.rows[i-1], r, 0, rankBy) == 0:
		case b.ranks == "DENSE":
			rank++
		default:
			rank = i + 1
		}
		v.ranks = append(v.ranks, rank)
	}
	return v
}

func (v *view) teamOf(r row) string {
	if v.table.closed {
		return r.team
	}
	return v.board.teamOf[r.name]
}

func (v *view) includes(r row) bool { return v.team == "" || v.team == v.teamOf(r) }

// rank is nil for a name without a position, and for any in a nil view.
func (v *view) rank(name string) reply {
	if v != nil {
		if i := find(v.rows, name); i >= 0 {
			return casetest.Int(v.ranks[i])
		}
	}
	return casetest.Nil
}

func (v *view) print(r row) reply {
	items := []reply{v.rank(r.name), casetest.String(r.name)}
	for i, f := range v.board.fields {
		if !v.teams || v.board.namedBy(v.board.teams, i) {
			items = append(items, f.print(r.values[i]))
		}
	}
	if team := v.teamOf(r); v.withTeam && team != "" {
		items = append(items, casetest.String(team))
	} else if v.withTeam {
		items = append(items, casetest.Nil)
	}
	if v.withPrevious {
		items = append(items, v.before.rank(r.name))
	}
	return casetest.Array(items...)
}

// named returns a row that is asked for by name, hidden or not.
func (v *view) named(name string) reply {
	rows := v.table.rows
	if v.teams {
		rows = v.rows
	}
	if i := find(rows, name); i >= 0 && v.includes(rows[i]) && !rows[i].unranked {
		return v.print(rows[i])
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

func window(rows []row, skip, count int) []row {
	rows = rows[min(skip, len(rows)):]
	return rows[:min(count, len(rows))]
}

// count reads a number of rows, and gives "all" as a great many.
func (w *words) count() int {
	n := w.int()
	if n == -1 {
		return 1 << 30
	}
	require(n > 0)
	return n
}

func (b *board) read(name string, args *words) reply {
	view := func() *view { return b.view(b.parseChoice(args)) }
	switch name {
	case "LB.COUNT":
		return casetest.Int(len(view().rows))
	case "LB.TOP":
		count, v := args.count(), view()
		return v.list(window(v.rows, v.offset, count))
	case "LB.RANK":
		member := args.next()
		return view().named(member)
	case "LB.STANDINGS":
		member, count, v := args.next(), args.count(), view()
		return casetest.Array(casetest.Int(len(v.rows)), v.list(window(v.rows, 0, count)), v.named(member))
	case "LB.AROUND":
		member, count, v := args.next(), args.count(), view()
		at := find(v.rows, member)
		if at < 0 {
			return casetest.Array()
		}
		return v.list(window(v.rows, max(0, min(at-(count-1)/2, len(v.rows)-count)), count))
	case "LB.AMONG":
		members := make([]string, args.int())
		for i := range members {
			members[i] = args.next()
		}
		v := view()
		return v.list(slices.DeleteFunc(slices.Clone(v.rows), func(r row) bool { return !slices.Contains(members, r.name) }))
	}
	panic("the model has no command " + name)
}

// A walk is the place that the board's latest cursor marks: just behind the
// last row returned, as that row was then.
type walk struct {
	period string
	last   row
}

func (b *board) page(args *words, got reply) reply {
	resumed, count, c := args.next() != "0", args.count(), b.parseChoice(args)
	if resumed {
		c.period = b.walk.period
	}
	v := b.view(c)
	left := slices.DeleteFunc(slices.Clone(v.rows), func(r row) bool { return resumed && v.order(r, b.walk.last) <= 0 })
	rows := window(left, 0, count)
	cursor := casetest.String("0")
	if len(rows) < len(left) {
		b.walk = walk{v.table.label, rows[len(rows)-1]}
		cursor = casetest.String("a cursor")
		if len(got.Items) == 2 && got.Items[0].Text != "0" {
			cursor.Text = got.Items[0].Text
		}
	}
	return casetest.Array(cursor, v.list(rows))
}
