package model

import "slices"

// An effect is what a write did to the period of one kind.
type effect struct {
	member        string
	before, after *table
	applied       bool // its IF was met
}

func (e effect) created() bool { return !has(e.before.rows, e.member) && has(e.after.rows, e.member) }

func (e effect) changed() bool {
	old, existed := find(e.before.rows, e.member)
	now, exists := find(e.after.rows, e.member)
	return existed != exists || !old.values.equal(now.values)
}

// apply makes a write, and returns its effect on each kind.
func (b *board) apply(r *request) (effects []effect) {
	for _, s := range b.series {
		effects = append(effects, effect{member: r.member, before: new(*s.tables[0]), after: s.tables[0]})
	}
	r.checkExpected(effects[0].before)
	b.writes++
	for i, e := range effects {
		effects[i].applied = r.profileOnly || b.applyTo(e.after, r)
	}
	if slices.ContainsFunc(effects, func(e effect) bool { return e.applied }) {
		for _, e := range r.edits {
			if e.field.profile {
				b.setProfile(r.member, e.field.name, e.operand)
			}
		}
	}
	return effects
}

func (r *request) checkExpected(t *table) {
	row, _ := find(t.rows, r.member)
	for name, want := range r.expected {
		blank := want.equal(zero) || want.equal(&value{})
		require(want.equal(row.values[name]) || blank && row.values[name] == nil, "CONFLICT")
	}
}

// applyTo writes a member's row in one period, and reports whether IF let it.
func (b *board) applyTo(t *table, r *request) bool {
	old, exists := find(t.rows, r.member)
	if r.condition == "NEW" && exists || r.condition == "EXISTS" && !exists {
		return false
	}
	if !exists {
		old = t.holding(b.newRow(r.member), b.profiles[r.member])
	}
	updated := t.holding(old, t.computed(r.edited(old.values)))
	ahead := t.compareTerms(updated, old, 0, len(t.terms))
	if r.condition == "BETTER" && exists && ahead >= 0 {
		return false
	}
	if ahead != 0 {
		updated.reached = b.writes
	}
	if !exists && t.leagues.size > 0 {
		updated.values = updated.values.with(t.leagues.field, t.takeSeat(updated.values[t.leagues.per]))
	}
	t.rows = replacing(t.rows, updated)
	if team := b.team(t, updated); team != "" {
		b.credit(t, team, old.values, updated.values)
	}
	b.applyCap(t)
	return true
}

func (b *board) newRow(name string) row { return row{name: name, tieName: name, reached: b.writes} }

// teamRow returns a team's row, or a new one of zeros.
func (b *board) teamRow(t *table, team string) row {
	if r, found := find(t.teamRows, team); found {
		return r
	}
	zeros := values{}
	for _, f := range t.teamFields() {
		zeros[f.name] = zero
	}
	return t.holding(b.newRow(team), zeros)
}

// credit adds to a team's row the change in a member's values.
func (b *board) credit(t *table, team string, before, after values) {
	old := b.teamRow(t, team)
	totals := values{}
	for _, f := range t.teamFields() {
		totals[f.name] = f.fit(plus(old.values[f.name], minus(after[f.name], before[f.name])))
	}
	updated := t.holding(old, totals)
	if t.compareTerms(updated, old, 0, t.teams) != 0 {
		updated.reached = b.writes
	}
	t.teamRows = replacing(t.teamRows, updated)
}
