package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

func anyHas(tables []*table, member string) bool {
	return slices.ContainsFunc(tables, func(t *table) bool { return has(t.rows, member) })
}

// meansPeriod reports whether the members of an LB.DEL end in what was meant as
// a PERIOD clause.
func (b *board) meansPeriod(members []string) bool {
	n := len(members)
	if n < 3 || members[n-2] != "PERIOD" || anyHas(b.open(), "PERIOD") {
		return false
	}
	chosen, _ := b.choose(members[n-1])
	return chosen != nil
}

func (b *board) del(member string) bool {
	had := anyHas(b.open(), member)
	for _, t := range b.open() {
		t.rows = without(t.rows, member)
	}
	return had
}

func (b *board) hide(member string) bool {
	was := b.hidden[member]
	b.hidden[member] = true
	return !was
}

func (b *board) show(member string) bool {
	was := b.hidden[member]
	delete(b.hidden, member)
	for _, t := range b.changeable() {
		b.applyCap(t)
	}
	return was
}

// join takes the members out of their teams if team is empty.
func (b *board) join(team string, members []string) reply {
	require(b.teams > 0, "TEAMS")
	return count(members, func(member string) bool {
		was := b.teamOf[member]
		b.teamOf[member] = team
		return was != team
	})
}

// setProfile changes a field in the board's memory and in the member's open rows.
func (b *board) setProfile(member, field string, v *value) {
	b.profiles[member] = b.profiles[member].with(field, v)
	for _, t := range b.open() {
		if r, found := find(t.rows, member); found {
			r.values = r.values.with(field, v)
			t.rows = replacing(t.rows, r)
		}
	}
}

func (b *board) knows(member string) bool {
	return b.hidden[member] || b.teamOf[member] != "" || len(b.profiles[member]) > 0 || anyHas(b.kept(), member)
}

func (m *Model) erase(member string, args *words) reply {
	alias, prefix := "", ""
	for args.more() {
		if args.take("AS") {
			alias = args.next()
		} else {
			require(args.take("PREFIX"))
			prefix = args.next()
		}
	}
	var boards []*board
	for key, b := range m.boards {
		if strings.HasPrefix(key, prefix) {
			boards = append(boards, b)
		}
	}
	knowing := where(boards, func(b *board) bool { return b.knows(member) })
	require(!slices.ContainsFunc(knowing, func(b *board) bool { return b.knows(alias) }), alias)
	for _, b := range boards {
		maps.DeleteFunc(b.remembered, func(_ string, m memory) bool { return slices.Contains(m.members, member) })
	}
	for _, b := range knowing {
		if alias != "" {
			b.copyTo(alias, member)
		}
		b.forget(member)
	}
	return casetest.Int(len(knowing))
}

// copyTo gives the alias all that the member has, but for what identifies it.
func (b *board) copyTo(alias, member string) {
	if b.hidden[member] {
		b.hide(alias)
	}
	b.teamOf[alias], b.profiles[alias] = b.teamOf[member], b.anonymous(b.profiles[member])
	for _, t := range b.kept() {
		if r, found := find(t.rows, member); found {
			r.name, r.values = alias, t.anonymous(r.values)
			t.lostName = t.final
			if !t.final {
				r.tieName = alias
			}
			t.rows = replacing(t.rows, r)
		}
	}
}

func (d *definition) anonymous(v values) values {
	for _, f := range d.fields {
		if f.holds == "TEXT" && !f.group {
			v = v.with(f.name, nil)
		}
	}
	return v
}

func (b *board) forget(member string) {
	delete(b.hidden, member)
	delete(b.teamOf, member)
	delete(b.profiles, member)
	for _, t := range b.kept() {
		t.rows = without(t.rows, member)
	}
}
