package boarddef

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

func TestEvaluate(t *testing.T) {
	const most, unset = math.MaxInt64, number.Unset
	for _, c := range []struct {
		expression string
		a, b       int64 // an INT, and a DECIMAL 1
		want       int64 // a DECIMAL 2
		outOfRange bool
	}{
		{"3*a+b", 2, 15, 750, false},
		{"a-b-1", 5, 10, 300, false},
		{"a--b*-2", 5, 10, 300, false},
		{"(a+1)*(b+0.5)", 1, 5, 200, false},
		{"b*b", 0, -15, 225, false},
		{"MIN(a,b)+max(a,0.25)", unset, -10, -75, false},
		{"a+b+1", unset, unset, unset, false},
		{"a*a-a*a+b", most, 1, 10, false},
		{"min(a,1)", most, 0, 100, false},
		{"max(a,-99999999999999999999999)", -7, 0, -700, false},
		{"a*0.01", -most, 0, -most, false},
		{"a*0.01-0.01", -most, 0, -most, true},
		{"a", most/100 + 1, 0, most, true},
	} {
		d := parse(t, "FIELD a INT FIELD b DECIMAL 1 FIELD c DECIMAL 2 BY c DESC LET c "+c.expression)
		if got, ok := d.Fields[2].Let.Evaluate([]int64{c.a, c.b, 0}); got != c.want || ok == c.outOfRange {
			t.Errorf("%s of %d and %d is %d (%v), want %d", c.expression, c.a, c.b, got, ok, c.want)
		}
	}
}

func TestEvaluateDoesNotAllocate(t *testing.T) {
	e, row := parse(t, "BY c DESC LET c max(3*a+b,-a)").Fields[0].Let, []int64{0, 4, 5}
	if n := testing.AllocsPerRun(10, func() { e.Evaluate(row) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestRefusedRoles(t *testing.T) {
	for clauses, want := range map[string]string{
		"LET p a+":                        "ends where it needs a field",
		"LET p (a":                        "ends where it needs ')'",
		"LET p a)":                        "has ')' where it needs +, - or *",
		"LET p +a":                        "has '+' where",
		"LET p a*.5":                      "has '.5' where",
		"LET p a*1e3":                     "has '1e3' where",
		"LET p min(a)":                    "where it needs ','",
		"LET p a/b":                       "cannot divide",
		"LET p a%b":                       "'a%b' is no name",
		"LET p 3":                         "at least one field",
		"LET p p+1":                       "'p' is computed",
		"LET p a LET p a":                 "two LET",
		"LET p a*0.5":                     "FIELD p DECIMAL 1",
		"LET p a*0.0000000001":            "at most 9",
		"LET p a FIELD p FLOAT":           "cannot be computed",
		"LET p f FIELD f FLOAT":           "'f' is FLOAT",
		"LET p a CARRY PERIOD day":        "CARRY and LET",
		"GROUP a":                         "in a BY term",
		"GROUP g LET p g":                 "in the expression of 'p'",
		"GROUP g FIELD g FLOAT":           "needs TEXT or INT",
		"GROUP g GROUP g":                 "two GROUP",
		"GROUP g SIZE 0":                  "SIZE needs a whole number of at least 1",
		"GROUP g SIZE 2 FIELD g TEXT":     "needs INT",
		"GROUP g SIZE 2 PER g":            "filled by SIZE",
		"GROUP g SIZE 2 PER t":            "PER names the field 't'",
		"GROUP g SIZE 2 CAP 5":            "CAP and SIZE",
		"GROUP g SIZE 2 GROUP h SIZE 2":   "at most one",
		"GROUP g SIZE 2 PROFILE g":        "filled by SIZE",
		"PROFILE a":                       "in a BY term",
		"PROFILE n":                       "declare it with FIELD",
		"GROUP g PROFILE g PROFILE g":     "two PROFILE",
		"FIELD n INT PROFILE n QUALIFY n": "QUALIFY needs a field and a value",
		"QUALIFY a 1.5":                   "cannot hold 1.5",
		"GROUP g QUALIFY g 1":             "needs a number",
		"FIELD a DURATION 10":             "0 to 9 digits",

		"FIELD n INT PROFILE n QUALIFY n 1":                                       "in QUALIFY",
		"LET p a" + strings.Repeat("+a", 128):                                     "at most 256 bytes",
		"GROUP b GROUP c GROUP d GROUP e GROUP f GROUP g GROUP h GROUP i GROUP j": "at most 8",
	} {
		if _, _, err := Parse(bytes.Fields([]byte("BY a DESC " + clauses))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", clauses, err, want)
		}
	}
}
