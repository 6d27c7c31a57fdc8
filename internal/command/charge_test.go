package command_test

import (
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
)

// A script is charged for a command about as much as the command does: at least the
// rows or bytes that it goes through, and at most ten times as much.
func TestScriptIsChargedForWhatItsCommandsDo(t *testing.T) {
	const n = 1000
	c := newCaller(t, true)
	c.raw("LB.TEMPLATE SET t: BY score DESC ZSET")
	c.raw("LB.TEMPLATE SET kinds: BY score DESC PERIOD day PERIOD week PERIOD all")
	c.raw("LB.CREATE groups BY score DESC FIELD g INT GROUP g")
	c.raw("LB.CREATE tokens BY score DESC REMEMBER 99999999")
	c.raw("LB.CREATE forgotten BY score DESC REMEMBER 1")
	c.raw("LB.CREATE capped BY score DESC CAP 5000")
	c.raw("LB.CREATE carried BY score DESC CARRY BY age ASC PERIOD day PERIOD round")
	c.raw("LB.CREATE rounds BY score DESC PERIOD round GRACE 99999999")
	c.raw("LB.CREATE window BY score DESC PERIOD day PERIOD last 300 day")
	for i := range n {
		for _, key := range []string{"z", "renamed", "t:z", "capped", "carried"} {
			c.raw("ZADD %s %d m%d", key, i, i)
		}
		c.raw("LB.WRITE groups m%d SET score 1 SET g %d", i, i)
		c.raw("LB.WRITE tokens m ADD score 1 ID %d", i)
		c.raw("LB.WRITE forgotten m ADD score 1 ID %d", i)
		c.raw("ZADD rounds 1 m")
		c.raw("LB.NEXT rounds R%d", i+1)
	}
	c.raw("ZADD long 1 %s", strings.Repeat("x", 100*n))
	c.raw("LB.CLOCK 1970-01-10T00:00:00Z")

	c.inWrite = true
	for _, test := range []struct {
		command string
		least   op.Cost
	}{
		{"RENAME renamed plain", op.Cost{}},
		{"RENAME plain t:renamed", op.Cost{Rows: n}},
		{"RENAME t:renamed t:again", op.Cost{}},
		{"COPY z t:copy", op.Cost{Rows: 2 * n}},
		{"ZUNIONSTORE kinds:union 1 z", op.Cost{Rows: 4 * n}},
		{"ZRANGESTORE kinds:range t:z 0 -1", op.Cost{Rows: 4 * n}},
		{"COPY tokens tokens2", op.Cost{Rows: n}},
		{"COPY forgotten forgotten2", op.Cost{Rows: 1}},
		{"ZADD z 1 m1", op.Cost{}},
		{"ZADD kinds:new 1 m", op.Cost{Rows: 30}},
		{"ZINCRBY kinds:new 1 m", op.Cost{Rows: 3}},
		{"LB.WRITE window m SET score 1", op.Cost{Rows: 75}},
		{"LB.MWRITE ROW capped a SET score 1", op.Cost{Rows: 100}},
		{"LB.AMEND carried day:-4 m1 SET score 5", op.Cost{Rows: 2 * n}},
		{"LB.NEXT carried R1", op.Cost{Rows: n}},
		{"LB.HIDE rounds m", op.Cost{Rows: n}},
		{"LB.ERASE nobody", op.Cost{Rows: n / 4}},
		{"LB.GROUPS groups g 5000", op.Cost{Rows: n}},
		{"LB.TOP groups -1", op.Cost{Rows: n}},
		{"ZPOPMIN t:z 500", op.Cost{Rows: n / 2}},
		{"ZINTERCARD 2 long long", op.Cost{Rows: 1, Bytes: 100 * n}},
		{"ZSCAN long 0 MATCH *y*", op.Cost{Rows: 1, Bytes: 100 * n}},
	} {
		c.charged = op.Cost{}
		c.raw("%s", test.command)
		if got := c.charged; got.Rows < test.least.Rows || got.Rows > 10*test.least.Rows || got.Bytes < test.least.Bytes {
			t.Errorf("%s is charged %+v, and handles %+v", test.command, got, test.least)
		}
	}
}
