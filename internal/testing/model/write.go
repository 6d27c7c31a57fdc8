package model

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A request is what a write asks for, with a verb and an operand for each field
// that it names.
type request struct {
	member    string
	verbs     []string
	operands  []*value
	condition string
}

// A memory is a write that came with a token.
type memory struct {
	member, asked string
	reply         reply
	until         time.Time
}

// An outcome is what a write did in one period.
type outcome struct{ applied, created, changed bool }

func (b *board) newRequest(member string) *request {
	return &request{member: member, verbs: make([]string, len(b.fields)), operands: make([]*value, len(b.fields))}
}

func (b *board) ask(r *request, verb string, field int, operand string) {
	require(field >= 0 && r.verbs[field] == "")
	require(verb == "SET" || b.fields[field].holds != "TEXT")
	require(verb != "ADD" || b.cap == 0)
	r.verbs[field], r.operands[field] = verb, b.fields[field].parse(operand)
}

func (b *board) write(args *words, now time.Time) reply {
	r, token, withRow := b.newRequest(args.next()), "", false
	for args.more() {
		switch clause := args.keyword(); clause {
		case "IF":
			r.condition = args.keyword()
		case "ID":
			token = args.next()
		case "WITHROW":
			withRow = true
		default:
			b.ask(r, clause, b.find(args.next()), args.next())
		}
	}
	asked := fmt.Sprintln(r.member, r.verbs, r.operands, r.condition, withRow)
	if m := b.remembered[token]; token != "" && now.Before(m.until) {
		require(m.asked == asked, token)
		return m.reply
	}

	before := b.openView().rank(r.member)
	changed := b.apply(r)[0].changed
	after := b.openView()
	result := after.rank(r.member)
	if withRow {
		result = casetest.Array(flag(changed), before, after.named(r.member))
	}
	b.remembered[token] = memory{r.member, asked, result, now.Add(time.Duration(b.remember) * time.Second)}
	return result
}

// apply makes all the writes or none. Its outcomes are those of the first kind.
func (b *board) apply(requests ...*request) (outcomes []outcome) {
	var drafts []table
	for _, t := range b.open() {
		drafts = append(drafts, *t)
	}
	for _, r := range requests {
		b.writes++
		for i := range drafts {
			o := b.applyTo(&drafts[i], r)
			if i == 0 {
				outcomes = append(outcomes, o)
			}
		}
	}
	for i, t := range b.open() {
		*t = drafts[i]
	}
	return outcomes
}

func (b *board) applyTo(t *table, r *request) outcome {
	old, exists := b.rowOrNew(t.rows, r.member, nil)
	if r.condition == "NEW" && exists || r.condition == "EXISTS" && !exists {
		return outcome{}
	}
	values := slices.Clone(old.values)
	for i, verb := range r.verbs {
		values[i] = b.fields[i].combine(verb, values[i], r.operands[i])
	}
	updated := b.holding(old, values)
	ahead := b.compareTerms(updated, old, 0, len(b.terms))
	if r.condition == "BETTER" && exists && ahead >= 0 {
		return outcome{}
	}
	if ahead != 0 {
		updated.reached = b.writes
	}
	t.rows = append(without(t.rows, r.member), updated)
	if team := b.teamOf[r.member]; team != "" {
		b.credit(t, team, old.values, values)
	}
	b.applyCap(t)
	stays := find(t.rows, r.member) >= 0
	return outcome{true, stays && !exists, stays && (!exists || fmt.Sprint(values) != fmt.Sprint(old.values))}
}

// rowOrNew returns the named row, or a new one with initial in every field.
func (b *board) rowOrNew(rows []row, name string, initial *value) (r row, exists bool) {
	if i := find(rows, name); i >= 0 {
		return rows[i], true
	}
	return b.holding(row{name: name, tieName: name, reached: b.writes}, slices.Repeat([]*value{initial}, len(b.fields))), false
}

func (f field) combine(verb string, old, operand *value) *value {
	switch {
	case verb == "":
		return old
	case verb == "ADD":
		return f.fit(new(big.Rat).Add(orZero(old), operand.number))
	case old != nil && verb == "MAX" && old.number.Cmp(operand.number) > 0,
		old != nil && verb == "MIN" && old.number.Cmp(operand.number) < 0:
		return old
	}
	return operand
}

// credit adds to a team's row the change in a member's values.
func (b *board) credit(t *table, team string, before, after []*value) {
	old, _ := b.rowOrNew(t.teams, team, zero)
	totals := slices.Clone(old.values)
	for i, f := range b.fields {
		if b.namedBy(b.teams, i) {
			change := new(big.Rat).Sub(orZero(after[i]), orZero(before[i]))
			totals[i] = f.fit(change.Add(change, totals[i].number))
		}
	}
	updated := b.holding(old, totals)
	if b.compareTerms(updated, old, 0, b.teams) != 0 {
		updated.reached = b.writes
	}
	t.teams = append(without(t.teams, team), updated)
}
