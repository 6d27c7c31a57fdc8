package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An amendment is the arguments of an LB.AMEND.
type amendment struct {
	period, name string
	action       string   // DELETE, HIDE or SHOW, if it has no edits
	edits        []string // as they were written
	teams        bool
	token        string
}

func parseAmendment(args *words) amendment {
	a := amendment{period: strings.ToUpper(args.next()), name: args.next()}
	for args.more() {
		switch clause := args.keyword(); clause {
		case "DELETE", "HIDE", "SHOW":
			require(a.action == "")
			a.action = clause
		case "TEAMS":
			a.teams = true
		case "ID":
			a.token = args.next()
		default:
			a.edits = slices.Concat(a.edits, []string{clause}, args.several(operandsOf[clause]))
		}
	}
	require((a.action == "") != (a.edits == nil))
	require(a.action == "" || a.token == "" && (a.action == "DELETE" || !a.teams))
	return a
}

func (b *board) amend(args *words, got reply) reply {
	a := parseAmendment(args)
	var t *table
	r := &request{member: a.name, amends: true}
	subject := fmt.Sprintln("LB.AMEND", a.period, a.name, a.teams)
	if attempt(func() { t = b.amendable(a.period); a.parseEdits(t, r) }) != nil {
		// Since a first try, the period may have gone, or its name passed to one
		// with other fields. A retry may then be refused or get the first reply.
		m := b.remembered[a.token]
		require(b.now.Before(m.until) && strings.HasPrefix(m.asked, subject) && got.Matches(m.reply))
		return m.reply
	}
	members := []string{a.name}
	if a.teams {
		members = nil
	}
	return b.once(a.token, subject+r.String(), members, func() (first, again reply) {
		b.writes++
		t.amendments++
		if a.teams {
			b.amendTeam(t, a.action, r)
		} else {
			b.amendMember(t, a.action, r)
		}
		rank := b.viewOf(t, choice{teams: a.teams}).rank(a.name)
		return rank, rank
	})
}

var digitsPattern = regexp.MustCompile(`\d+`)

// amendable returns the period that p names, even one from before the board.
func (b *board) amendable(p string) *table {
	require(!b.now.Before(b.opens))
	shape := func(label string) string { return digitsPattern.ReplaceAllString(strings.ToUpper(label), "0") }
	for _, s := range b.series {
		byLabel := shape(p) == shape(s.tables[0].label)
		if !byLabel && shape(p) != shape(s.unit) && shape(p) != shape(s.unit+":-1") {
			continue
		}
		for i, t := range b.goBack(s) {
			if s.named(p, i) {
				return t
			}
			// Labels of one shape grow with time.
			require(!byLabel || cmp.Or(len(t.label)-len(p), strings.Compare(t.label, p)) > 0)
		}
	}
	panic(&refusal{})
}

// parseEdits goes by the period's own definition.
func (a amendment) parseEdits(t *table, r *request) {
	require(!a.teams || t.teams > 0)
	for args := (&words{a.edits}); args.more(); {
		verb := args.next()
		if a.teams {
			f := t.field(args.next())
			require(t.namedBy(t.teams, f) && verb != "UNSET")
			r.addEdit(verb, f, args)
		} else {
			t.parseEdit(r, verb, args)
		}
	}
}

func (b *board) amendMember(t *table, action string, r *request) {
	old, exists := find(t.rows, r.member)
	switch action {
	case "":
		b.applyTo(t, r)
	case "DELETE":
		if team := b.team(t, old); exists && has(t.teamRows, team) {
			b.credit(t, team, r, old.values, nil)
		}
		t.rows = without(t.rows, r.member)
	default:
		require(t.final)
		if exists {
			old.hidden = action == "HIDE"
			t.rows = replacing(t.rows, old)
			b.applyCap(t)
		}
	}
}

func (b *board) amendTeam(t *table, action string, r *request) {
	if action == "DELETE" {
		t.teamRows = without(t.teamRows, r.member)
		return
	}
	old := b.teamRow(t, r.member)
	t.teamRows = replacing(t.teamRows, t.holding(old, r.edited(old.values)))
}
