package model

import "time"

// window works out a rolling window from its base periods.
func (b *board) window(k kind) *table {
	bases := part(b.seriesOf(k).tables, 0, k.n)
	w := &table{definition: b.definition, period: period{label: k.name(), end: bases[0].end}}
	for _, r := range b.combine(bases, func(t *table) []row { return t.rows }, (*field).combineVerb) {
		for _, f := range b.fields {
			if f.profile {
				r.values = r.values.with(f.name, b.profiles[r.name][f.name])
			} else if f.formula != nil {
				r.values = r.values.with(f.name, f.clamp(f.formula.of(r.values)))
			}
		}
		w.rows = append(w.rows, b.holding(r, r.values))
	}
	if b.teams == 0 {
		return w
	}
	for _, r := range b.combine(bases, func(t *table) []row { return t.teamRows }, func(*field) string { return "ADD" }) {
		totals := values{}
		for _, f := range b.teamFields() {
			totals[f.name] = plus(zero, r.values[f.name])
		}
		w.teamRows = append(w.teamRows, b.holding(r, totals))
	}
	return w
}

// combineVerb returns the verb that combines values as COMBINE says, when the
// oldest goes first.
func (f *field) combineVerb() string {
	switch f.combine {
	case "SUM":
		return "ADD"
	case "MAX", "MIN":
		return f.combine
	}
	return "SET"
}

// combine merges the rows that have the same name, each field by its verb.
func (b *board) combine(bases []*table, rowsOf func(*table) []row, verbOf func(*field) string) map[string]row {
	merged := map[string]row{}
	for i := len(bases) - 1; i >= 0; i-- {
		fields := where(b.fields, bases[i].hasLike)
		for _, r := range rowsOf(bases[i]) {
			sum, found := merged[r.name]
			if !found {
				sum = row{name: r.name, tieName: r.name, values: values{}}
			}
			sum.reached = max(sum.reached, r.reached)
			for _, f := range fields {
				if v := r.values[f.name]; v != nil {
					sum.values[f.name] = sum.values[f.name].after(verbOf(f), v)
				}
			}
			merged[r.name] = sum
		}
	}
	for _, r := range merged {
		for name, v := range r.values {
			r.values[name] = b.field(name).clamp(v)
		}
	}
	return merged
}

// windowStart returns the start of the first of a window's periods, or zero if
// there is no such period.
func (b *board) windowStart(k kind) time.Time {
	s := b.seriesOf(k)
	bases := part(s.tables, 0, k.n)
	first := bases[len(bases)-1].period
	for range k.n - len(bases) {
		first, _ = b.calendar.before(s.kind, first)
	}
	return first.start
}
