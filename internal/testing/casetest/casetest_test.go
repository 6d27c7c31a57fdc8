package casetest

import (
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		`a  "two words" ''`:      {"a", "two words", ""},
		`a"b"'c' \" "\"\\" '\n'`: {"abc", `"`, `"\`, `\n`},
	} {
		got, err := Split(line)
		if again, _ := Split(Join(want)); err != nil || !slices.Equal(got, want) || !slices.Equal(again[1:], want) {
			t.Errorf("%s: got %q, then %q (%v); want %q", line, got, again, err, want)
		}
	}
}

func TestMatches(t *testing.T) {
	row := Array(Int(1), String("ann"), Nil)
	for _, test := range []struct {
		got   Reply
		want  string
		match bool
	}{
		{row, `[1, "ann", null]`, true},
		{row, `["1","ann",null]`, false},
		{row, `[1,"ann"]`, false},
		{row, `[1,"ann",[]]`, false},
		{row, `error`, false},
		{Error("ERR no such board"), `error`, true},
		{Error("ERR no such board"), `error: BOARD such`, true},
		{Error("ERR no such board"), `error: no such period`, false},
		{Error("OK"), `"OK"`, false},
		{Array(Error("WRONGTYPE Operation")), `[{"error":"wrongtype"}]`, true},
		{Array(Error("ERR")), `[{"error":"wrongtype"}]`, false},
	} {
		if want, err := parseReply(test.want); err != nil || test.got.Matches(want) != test.match {
			t.Errorf("%v against %s: want a match: %v (%v)", test.got, test.want, test.match, err)
		}
	}
}

func TestParseReadsOnlyOurFences(t *testing.T) {
	page := "> A quotation.\n```sh\n> no\n```\n```tiebreak\n# Why.\n> lb.clock\n[1,\n 2]\n@restart\n```\nMore prose.\n"
	c, err := parse("page.md", page)
	if err != nil || len(c.steps) != 2 || !c.SetsClock() || !c.Restarts() {
		t.Fatalf("got %+v, %v", c, err)
	}
	if s := c.steps[0]; s.line != 7 || s.want.String() != "[1,2]" {
		t.Errorf("the first step is %+v", s)
	}
}

func TestParseNamesTheLineAtFault(t *testing.T) {
	for _, text := range []string{"PING\n1", "> PING", "> PING\n> PING\n1", "> PING\nPONG", "> PING\n1.5", "> ECHO \"a\n1", "@reboot"} {
		if _, err := parse("case.txt", "\n"+text); err == nil || !strings.HasPrefix(err.Error(), "case.txt:2:") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
