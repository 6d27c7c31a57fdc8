package model

import (
	"slices"
	"time"
)

func (b *board) alter(args *words) reply {
	old := b.definition
	d, force := parseDefinition(args, "FORCE")
	if old.same(d) {
		return ok
	}
	old.checkFieldChanges(d)
	old.checkTimeChanges(d, b.now)

	b.definition, b.calendar = d, newCalendar(d)
	b.alterSeries(old)
	if d.teams == 0 {
		b.teamOf = map[string]string{}
	}
	for _, t := range b.changeable() {
		b.alterTable(t)
	}
	b.alterProfiles(old)
	for _, t := range b.changeable() {
		b.applyCap(t)
	}
	b.advance(b.now)

	require(force || !old.losesData(d), "FORCE") // last, since it needs a word
	return ok
}

func (d *definition) checkFieldChanges(next *definition) {
	for _, f := range next.fields {
		old := d.find(f.name)
		if old == nil {
			continue
		}
		widens := old.exact() && (f.holds == "FLOAT" || f.exact() && f.digits >= old.digits)
		require(old.sameType(f) || widens && !d.hasWindow() && !next.hasWindow())
		require(f.name != next.leagues.field || f.name == d.leagues.field)
	}
}

func (d *definition) checkTimeChanges(next *definition, now time.Time) {
	if !next.opens.Equal(d.opens) {
		require(now.Before(d.opens) && !reached(next.opens, now))
	}
	if !next.closes.Equal(d.closes) {
		require(!reached(d.closes, now) && !reached(next.closes, now))
	}
	for _, k := range d.kinds {
		if k.followsDates() && slices.Contains(next.kinds, k) {
			require(next.zone == d.zone && next.dayStart == d.dayStart && (k.unit != "week" || next.weekStart == d.weekStart))
		}
	}
}

func (d *definition) losesData(next *definition) bool {
	losesField := func(old *field) bool {
		f := next.find(old.name)
		return f == nil || old.profile && !f.profile || old.formula == nil && f.formula != nil
	}
	losesKind := func(k kind) bool { return !k.rolling() && !slices.Contains(next.kinds, k) }
	return slices.ContainsFunc(d.fields, losesField) || slices.ContainsFunc(d.kinds, losesKind) ||
		next.teams < d.teams || next.retain < d.retain || next.cap > 0 && (d.cap == 0 || next.cap < d.cap)
}

// alterSeries keeps the series whose kinds stay, and starts the others.
func (b *board) alterSeries(old *definition) {
	before := b.series
	b.series = nil
	for _, k := range where(b.kinds, func(k kind) bool { return !k.rolling() }) {
		s := b.newSeries(k)
		if i := slices.IndexFunc(before, func(s *series) bool { return s.kind == k }); i >= 0 && b.opens.Equal(old.opens) {
			s = before[i]
			s.retain(b.retain)
		}
		b.series = append(b.series, s)
	}
}

// alterTable gives a period the board's definition.
func (b *board) alterTable(t *table) {
	old := *t
	t.definition, t.rows, t.teamRows = b.definition, nil, nil
	for _, r := range old.rows {
		if b.carry == 0 {
			r.previous = 0
		}
		if b.teams == 0 {
			r.team = ""
		}
		stored := converted(r.values, where(b.fields, func(f *field) bool { return f.formula == nil }))
		t.rows = append(t.rows, b.holding(r, b.computed(stored)))
	}
	if b.teams > 0 {
		for _, r := range old.teamRows {
			t.teamRows = append(t.teamRows, b.holding(r, b.alteredTotals(t, old.definition, r)))
		}
	}
	if old.leagues != b.leagues {
		t.opened = nil
		if old.leagues.field == b.leagues.field {
			t.opened = make([]league, len(old.opened)) // all of them full
		}
	}
}

// converted returns the values of some fields, as those fields hold them.
func converted(v values, fields []*field) (result values) {
	for _, f := range fields {
		result = result.with(f.name, f.fit(v[f.name]))
	}
	return result
}

// alteredTotals returns a team's values in a period whose rows have been altered.
func (b *board) alteredTotals(t *table, old *definition, team row) values {
	totals := values{}
	for _, f := range b.teamFields() {
		total := team.values[f.name]
		if total == nil || f.formula != nil && !f.formula.same(old.field(f.name).formula) {
			total = zero
			for _, r := range where(t.rows, func(r row) bool { return b.team(t, r) == team.name }) {
				total = plus(total, r.values[f.name])
			}
		}
		totals[f.name] = f.fit(total)
	}
	return totals
}

func (b *board) alterProfiles(old *definition) {
	profiles := where(b.fields, func(f *field) bool { return f.profile })
	for member, v := range b.profiles {
		b.profiles[member] = converted(v, profiles)
	}
	for _, f := range profiles {
		if was := old.find(f.name); was == nil || was.profile {
			continue
		}
		// The first kind goes first, and then its values are in all open rows.
		for _, t := range b.open() {
			for _, r := range t.rows {
				if v := r.values[f.name]; v != nil {
					b.setProfile(r.name, f.name, v)
				}
			}
		}
	}
}
