package model

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A request is what a write asks for.
type request struct {
	member               string
	edits                []edit
	profileOnly          bool
	amends               bool      // it moves no row among its ties
	at                   time.Time // zero without AT
	expected             values
	condition            string
	withRow, withPeriods bool
	withPassed           int
	token                string
	operands             []string // of its edits and EXPECT clauses, in one spelling
}

type edit struct {
	verb    string
	field   *field
	operand *value // nil for UNSET
}

// operandsOf says how many words follow each clause of a write.
var operandsOf = map[string]int{"SET": 2, "ADD": 2, "MAX": 2, "MIN": 2, "UNSET": 1, "EXPECT": 2, "IF": 1, "ID": 1, "AT": 1, "WITHPASSED": 1}

// parseWrite reads the arguments of LB.WRITE that follow the key.
func (b *board) parseWrite(args *words) *request {
	r := &request{member: args.next()}
	for args.more() {
		switch clause := args.keyword(); clause {
		case "IF":
			r.condition = args.keyword()
		case "ID":
			r.token = args.next()
		case "AT":
			r.at = args.time()
			require(r.at.Sub(b.now) <= time.Minute)
		case "EXPECT":
			f := b.field(args.next())
			require(r.expected[f.name] == nil)
			r.expected = r.expected.with(f.name, r.operand(clause, f, args.next()))
		case "WITHROW":
			r.withRow = true
		case "WITHPASSED":
			r.withRow, r.withPassed = true, args.intBetween(1, 1000)
		case "WITHPERIODS":
			r.withRow, r.withPeriods = true, true
		default:
			b.parseEdit(r, clause, args)
		}
	}
	r.profileOnly = !slices.ContainsFunc(r.edits, func(e edit) bool { return !e.field.profile })
	require(len(r.edits) > 0 && (!r.profileOnly || r.condition == "" && r.at.IsZero()))
	return r
}

// parseEdit reads a change to a member's field.
func (d *definition) parseEdit(r *request, verb string, args *words) {
	f := d.field(args.next())
	require(d.writable(f) && (verb != "ADD" || d.cap == 0))
	r.addEdit(verb, f, args)
}

func (r *request) addEdit(verb string, f *field, args *words) {
	require(!slices.ContainsFunc(r.edits, func(e edit) bool { return e.field == f }))
	if verb == "UNSET" {
		r.edits, r.operands = append(r.edits, edit{verb, f, nil}), append(r.operands, verb+" "+f.name)
		return
	}
	require(verb == "SET" || slices.Contains([]string{"ADD", "MAX", "MIN"}, verb) && f.holds != "TEXT" && !f.profile)
	r.edits = append(r.edits, edit{verb, f, r.operand(verb, f, args.next())})
}

func (r *request) operand(clause string, f *field, text string) *value {
	r.operands = append(r.operands, fmt.Sprintln(clause, f.name, f.read(text)))
	return f.parse(text)
}

// String is the same for two requests if one repeats the other.
func (r *request) String() string {
	operands := strings.Join(slices.Sorted(slices.Values(r.operands)), "")
	return fmt.Sprintln(r.member, operands, r.condition, r.at, r.withRow, r.withPassed, r.withPeriods)
}

// edited returns v after the edits, and refuses a result that is out of range.
func (r *request) edited(v values) values {
	for _, e := range r.edits {
		v = v.with(e.field.name, e.field.fit(v[e.field.name].after(e.verb, e.operand)))
	}
	return v
}
