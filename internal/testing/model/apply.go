package model

import "time"

// An effect is what a write did to the period of one kind.
type effect struct {
	member        string
	before, after *table
	taken         bool // the kind was not skipped
	applied       bool // its IF was met too
}

func (e effect) created() bool { return !has(e.before.rows, e.member) && has(e.after.rows, e.member) }

func (e effect) changed() bool {
	old, existed := find(e.before.rows, e.member)
	now, exists := find(e.after.rows, e.member)
	return existed != exists || !old.values.equal(now.values)
}

// apply makes a write, and returns its effect on the first kind or, for
// WITHPERIODS, on each.
func (b *board) apply(r *request) (effects []effect) {
	targets, kinds := b.targets(r), b.kinds
	if !r.withPeriods {
		kinds = kinds[:1]
	}
	for _, k := range kinds {
		effects = append(effects, effect{member: r.member, before: b.described(k, targets), taken: targets[k.stored()] != nil})
	}
	r.checkExpected(effects[0].before)

	b.writes++
	applied := map[string]bool{}
	for unit, t := range targets {
		if r.profileOnly || b.applyTo(t, r) {
			applied[unit] = true
		}
	}
	for _, e := range r.edits {
		if e.field.profile && len(applied) > 0 {
			b.setProfile(r.member, e.field.name, e.operand)
		}
	}

	for i, k := range kinds {
		effects[i].after, effects[i].applied = b.described(k, targets), applied[k.stored()]
	}
	return effects
}

// targets returns the period that takes a write, for each unit that is not skipped.
func (b *board) targets(r *request) map[string]*table {
	at := b.now
	if reached(r.at, b.now) {
		at = r.at
	}
	require(r.profileOnly || b.live(at), "CLOSED")
	targets := map[string]*table{}
	for _, s := range b.series {
		if r.profileOnly {
			targets[s.unit] = s.tables[0]
		} else if t := b.writableAt(s, at); t != nil {
			targets[s.unit] = t
		}
	}
	require(len(targets) > 0, "CLOSED")
	return targets
}

// writableAt returns the period that holds a time, or nil if it is final or
// beyond RETAIN.
func (b *board) writableAt(s *series, at time.Time) *table {
	for _, t := range b.goBack(s) {
		if t.final {
			break
		}
		if !at.Before(t.start) {
			return t
		}
	}
	return nil
}

// described returns a copy of what the reply to a write describes for a kind.
func (b *board) described(k kind, targets map[string]*table) *table {
	switch t := targets[k.stored()]; {
	case t == nil:
		return &table{definition: b.definition}
	case k.rolling():
		return b.window(k)
	default:
		return new(*t)
	}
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
		old = b.memberRow(t, r.member)
	}
	updated := t.holding(old, t.computed(r.edited(old.values)))
	ahead := t.compareTerms(updated, old, 0, len(t.terms))
	if r.condition == "BETTER" && exists && ahead >= 0 {
		return false
	}
	if ahead != 0 && !r.amends {
		updated.reached = b.writes
	}
	if !exists && t.leagues.size > 0 {
		updated.values = updated.values.with(t.leagues.field, t.takeSeat(updated.values[t.leagues.per]))
	}
	t.rows = replacing(t.rows, updated)
	if team := b.team(t, updated); team != "" {
		b.credit(t, team, r, old.values, updated.values)
	}
	b.applyCap(t)
	return true
}

func (b *board) newRow(name string) row { return row{name: name, tieName: name, reached: b.writes} }

// memberRow returns a new row, with what the board knows of the member now.
func (b *board) memberRow(t *table, member string) row {
	r := b.newRow(member)
	r.hidden = b.hidden[member]
	if t.teams > 0 {
		r.team = b.teamOf[member]
	}
	return t.holding(r, converted(b.profiles[member], where(t.fields, func(f *field) bool { return f.profile && b.hasLike(f) })))
}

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
func (b *board) credit(t *table, team string, r *request, before, after values) {
	old := b.teamRow(t, team)
	totals := values{}
	for _, f := range t.teamFields() {
		totals[f.name] = f.fit(plus(old.values[f.name], minus(after[f.name], before[f.name])))
	}
	updated := t.holding(old, totals)
	if t.compareTerms(updated, old, 0, t.teams) != 0 && !r.amends {
		updated.reached = b.writes
	}
	t.teamRows = replacing(t.teamRows, updated)
}
