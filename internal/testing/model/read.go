package model

import (
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

func (b *board) read(name string, args *words) reply {
	viewFor := func(member string) *view { return b.view(b.parseChoice(args, viewClausesAnd("WITHIN")), member) }
	view := func(clauses ...string) *view { return b.view(b.parseChoice(args, clauses), "") }
	switch name {
	case "LB.COUNT":
		return casetest.Int(len(view(viewClausesAnd("BETWEEN")...).inBounds()))
	case "LB.TOP":
		count := args.count()
		return view(viewClausesAnd("OFFSET", "BETWEEN", "WITHTIES")...).top(count)
	case "LB.RANK":
		member := args.next()
		return viewFor(member).named(member)
	case "LB.STANDINGS":
		member, count := args.next(), args.count()
		v := viewFor(member)
		return casetest.Array(casetest.Int(len(v.rows)), v.top(count), v.named(member))
	case "LB.AROUND":
		member, count := args.next(), args.count()
		return viewFor(member).around(member, count)
	case "LB.AMONG":
		members, v := args.several(args.int()), view(viewClauses...)
		return v.list(where(v.rows, func(r row) bool { return slices.Contains(members, r.name) }))
	case "LB.PLACE":
		c := b.parseChoice(args, []string{"SET", "PERIOD", "WHERE", "TEAM"})
		require(c.sets != nil)
		return b.view(c, "").place()
	case "LB.GROUPS":
		return b.groups(b.groupField(args.next()), args.count(), b.parseChoice(args, []string{"AFTER", "PERIOD"}))
	}
	panic("the model has no command " + name)
}

func (v *view) top(count int) reply {
	rows := part(v.inBounds(), v.offset, many)
	for v.withTies && count < len(rows) && v.rank(rows[count].name).Text == v.rank(rows[count-1].name).Text {
		count++
	}
	return v.list(part(rows, 0, count))
}

// inBounds returns the rows that BETWEEN leaves.
func (v *view) inBounds() []row {
	if v.bounds == nil {
		return v.rows
	}
	f := v.table.scoreField()
	bound := func(text string) score {
		if sign, infinite := map[string]int{"-inf": -1, "inf": 1, "+inf": 1}[strings.ToLower(text)]; infinite {
			return score{infinite: sign}
		}
		return score{number: f.parse(text).number}
	}
	low, high := bound(v.bounds[0]), bound(v.bounds[1])
	return where(v.rows, func(r row) bool {
		s := score{number: r.terms[0]}
		return s.number != nil && s.compare(low) >= 0 && s.compare(high) <= 0
	})
}

func (v *view) around(member string, count int) reply {
	at := position(v.rows, member)
	if at < 0 {
		return casetest.Array()
	}
	return v.list(part(v.rows, max(0, min(at-(count-1)/2, len(v.rows)-count)), count))
}

// place ranks a newcomer, whose name is behind any that a member can have.
func (v *view) place() reply {
	t, r := v.table, &request{}
	for args := (&words{v.sets}); args.more(); {
		t.parseEdit(r, "SET", args)
	}
	name := strings.Repeat("\xff", 4<<10+1)
	newcomer := t.holding(row{name: name, tieName: name, reached: many}, t.computed(r.edited(nil)))
	v.setRows(v.sorted(append(v.rows, newcomer)))
	return v.rank(name)
}

func (b *board) groups(f *field, count int, c choice) reply {
	var after *value
	if c.after != nil {
		after = f.parse(*c.after)
	}
	var found []*value
	whole := b.view(c, "")
	for _, r := range whole.rows {
		if v := whole.table.groupOf(r, f); v != nil && (after == nil || v.compare(after) > 0) {
			found = append(found, v)
		}
	}
	distinct := slices.CompactFunc(slices.SortedFunc(slices.Values(found), (*value).compare), (*value).equal)
	var items []reply
	for _, v := range part(distinct, 0, count) {
		size := len(where(found, func(other *value) bool { return v.compare(other) == 0 }))
		items = append(items, casetest.Array(f.print(v), casetest.Int(size)))
	}
	return casetest.Array(items...)
}
