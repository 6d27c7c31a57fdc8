package test

import (
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A snapshot holds nothing of an erased name, so a cursor in a closed period
// can rest neither on names nor on the positions of the rows that are left.
func TestWalkOutlivesErasing(t *testing.T) {
	for name, tc := range map[string]struct{ clauses, before, period, between string }{
		"idle under CARRY":         {"CARRY", "LB.CLOCK 1970-01-04T00:00:00Z", "day:-1", "LB.ERASE a; LB.ERASE c"},
		"its source not kept":      {"CARRY RETAIN 1", "LB.CLOCK 1970-01-04T00:00:00Z", "day:-1", "LB.ERASE a; LB.ERASE c"},
		"begun while open":         {"CARRY", "LB.CLOCK 1970-01-02T00:00:00Z", "day", "LB.CLOCK 1970-01-03T00:00:00Z; LB.ERASE a; LB.ERASE c"},
		"aliases out of order":     {"TIES MEMBER", "LB.CLOCK 1970-01-02T00:00:00Z", "day:-1", "LB.ERASE b AS y; LB.ERASE c AS z"},
		"after an alias, now gone": {"TIES MEMBER", "LB.CLOCK 1970-01-02T00:00:00Z; LB.ERASE c AS z", "day:-1", "LB.ERASE z"},
	} {
		t.Run(name, func(t *testing.T) {
			server := startInProcess(t, true)
			do := func(commands string) casetest.Reply {
				return mustDo(t, casetest.Dial(t, server.Addr()), strings.Split(commands, ";")...)
			}
			do("LB.CREATE k BY n DESC PERIOD day " + tc.clauses + "; ZADD k 1 a 1 b 1 c 1 d 1 e;" + tc.before)
			cursor := do("LB.PAGE k 0 3 PERIOD " + tc.period).Items[0].Text
			do(tc.between)
			for restarts := range 3 {
				rest := do("LB.PAGE k " + cursor + " -1").Items[1]
				if len(rest.Items) != 2 || rest.Items[0].Items[1].Text != "d" {
					t.Errorf("after %d restarts the rest is %v, want d and e", restarts, rest)
				}
				do("INCR writes") // so that stopping has a snapshot to write
				server.reopen()
			}
		})
	}
}

func TestCursorKeepsToItsView(t *testing.T) {
	_, c := startWithoutBackground(t)
	mustDo(t, c, "LB.CREATE k BY n DESC TEAMS 1 PERIOD day RETAIN 0", "LB.JOIN k red a b", "ZADD k 2 a 1 b", "LB.CREATE other BY n DESC PERIOD day")
	cursor := mustDo(t, c, "LB.PAGE k 0 1 TEAM red").Items[0].Text
	expect(t, c, "LB.PAGE k "+cursor+" 1 TEAM red", `["0",[[2,"b","1"]]]`)
	for _, view := range []string{"k %s 1 TEAM blue", "k %s 1 TEAMS", "k %s 1", "other %s 1"} {
		if got := c.Do(strings.Fields("LB.PAGE " + strings.Replace(view, "%s", cursor, 1))...); !got.Matches(casetest.Error("cursor")) {
			t.Errorf("%s: %v", view, got)
		}
	}
	mustDo(t, c, "LB.CLOCK 1970-01-02T00:00:00Z")
	expect(t, c, "LB.PAGE k "+cursor+" 1 TEAM red", "error: ERR no such period: the period in which the walk began is no longer kept")
}
