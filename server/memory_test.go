package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// startWithRanking returns a server with a limit, whose key global holds a sorted
// set of which about four more fit.
func startWithRanking(t *testing.T) (s *servertest.Server, limit int64) {
	s, limit, _ = startLimited(t, 12<<20)
	c := s.Dial()
	for from := 0; from < 10_000; from += 1000 {
		add := []string{"ZADD", "global"}
		for i := from; i < from+1000; i++ {
			add = append(add, fmt.Sprint(i), fmt.Sprint(strings.Repeat("x", 170), i))
		}
		if err := c.Do(add...).Err(); err != nil {
			t.Fatal(err)
		}
	}
	return s, limit
}

// copies are commands whose results are as large as global. :N stands for a number.
var copies = []string{
	"COPY global league:N",
	"COPY global league:N DB 3",
	"ZUNIONSTORE league:N 2 global global",
	"ZINTERSTORE league:N 2 global global",
	"ZDIFFSTORE league:N 2 global missing",
	"ZRANGESTORE league:N global 0 -1",
}

func numbered(command string, n int) []string {
	return strings.Fields(strings.ReplaceAll(command, ":N", fmt.Sprint(":", n)))
}

func TestCopiesAreRefusedOnceTheyDoNotFit(t *testing.T) {
	for _, command := range copies {
		t.Run(command, func(t *testing.T) {
			s, limit := startWithRanking(t)
			// Several clients, each with a pipeline, must not all count on the same room.
			clients := []*servertest.Client{s.Dial(), s.Dial(), s.Dial(), s.Dial()}
			const each = 10
			for i := range each * len(clients) {
				clients[i/each].Send(numbered(command, i)...)
			}
			made := 0
			for i := range each * len(clients) {
				if reply := clients[i/each].Read(); reply.Err() == nil {
					made++
				} else if !strings.HasPrefix(reply.JSON(), "error: OOM") {
					t.Fatal(reply.JSON())
				}
			}
			if over := liveHeap() - limit; made < 2 || over > 1<<20 {
				t.Errorf("%d copies were made, which take %d bytes more than the limit", made, over)
			}
		})
	}
}

func TestTransactionIsJudgedAsAWhole(t *testing.T) {
	s, _ := startWithRanking(t)
	c := s.Dial()
	exec := func(n int, lines ...string) string {
		c.Do("MULTI")
		for i := range n {
			for _, line := range lines {
				c.Do(numbered(strings.ReplaceAll(line, ":N+1", fmt.Sprint(":", i+1)), i)...)
			}
		}
		return c.Do("EXEC").JSON()
	}
	refused := [][]string{
		{"COPY global step:0", "COPY step:N step:N+1"},
		{"RENAME global moved", "COPY moved league:N", "RENAME moved global"},
		{"SET text " + strings.Repeat("x", 100<<10), "COPY text a:N", "COPY text b:N", "COPY text c:N", "COPY text d:N"},
	}
	for _, command := range copies {
		refused = append(refused, []string{command})
	}
	for _, lines := range refused {
		if reply := exec(30, lines...); !strings.Contains(reply, "EXECABORT Transaction discarded because of: OOM") {
			t.Errorf("30 times %.60q: %.100s", lines, reply)
		}
	}
	if keys := c.Do("DBSIZE").JSON(); keys != "1" {
		t.Fatalf("refused transactions left %s keys", keys)
	}

	for _, lines := range [][]string{
		{"COPY global spare REPLACE"},
		{"COPY global league:N", "DEL league:N"},
		{"ZRANGESTORE top:N global 0 9"},
		{"ZDIFFSTORE none:N 2 global global"},
	} {
		if reply := exec(30, lines...); strings.Contains(reply, "OOM") {
			t.Errorf("30 times %q, which fits: %.100s", lines, reply)
		}
	}
}

func TestAdoptingIntoManyPeriodsIsRefused(t *testing.T) {
	s, _ := startWithRanking(t)
	c := s.Dial()
	for i := range 10 { // more than fit
		c.Do(numbered(copies[0], i)...)
	}
	create := "LB.CREATE global BY score DESC PERIOD day PERIOD week PERIOD month PERIOD all ADOPT"
	for i := range 20 {
		create += fmt.Sprintf(" LET f%d score*%d", i, int(1e12)+i)
	}
	if reply := c.Do(strings.Fields(create)...).JSON(); !strings.HasPrefix(reply, "error: OOM") {
		t.Errorf("got %s", reply)
	}
}

// Idle periods under CARRY share their rows until one of them is amended.
func TestAmendingIdlePeriodsIsRefusedOnceTheirCopiesDoNotFit(t *testing.T) {
	s, limit := startWithRanking(t)
	c := s.Dial()
	const rounds = 200
	c.Do(strings.Fields("LB.CREATE global BY score DESC CARRY PERIOD round ADOPT")...)
	for n := range rounds {
		c.Do("LB.NEXT", "global", fmt.Sprint("R", n+1))
	}
	for n := range rounds {
		c.Send("LB.AMEND", "global", fmt.Sprint("R", n+1), "ann", "SET", "score", "1")
	}
	made := 0
	for range rounds {
		if reply := c.Read(); reply.Err() == nil {
			made++
		} else if !strings.HasPrefix(reply.JSON(), "error: OOM") {
			t.Fatal(reply.JSON())
		}
	}
	if over := liveHeap() - limit; made < 2 || over > 1<<20 {
		t.Errorf("%d periods were amended, which take %d bytes more than the limit", made, over)
	}
}

func TestSnapshotGetsNoUpdateRefused(t *testing.T) {
	s, limit := startWithRanking(t)
	c := s.Dial()
	const rows = 150_000 // which leave no room for a second version of each page
	update := func(round int) {
		for from := 0; from < rows; from += 1000 {
			add := []string{"ZADD", "big"}
			for i := from; i < from+1000; i++ {
				add = append(add, fmt.Sprint((i*7919+round)%rows), fmt.Sprint("player:", i))
			}
			if err := c.Do(add...).Err(); err != nil {
				t.Fatalf("round %d, row %d: %v", round, from, err)
			}
		}
	}
	update(0)
	snapshot := (*core.DB)(s.DB).Snapshot()
	defer snapshot.Release()
	update(1)
	if over := liveHeap() - limit; over <= 0 {
		t.Errorf("the heap is still %d bytes below the limit, so this shows nothing", -over)
	}
}

// A definition can make a row take a hundred times the bytes of its name and score.
func TestWideBoardsAreRefusedHoweverTheyAreMade(t *testing.T) {
	fields := ""
	for i := range 60 {
		fields += fmt.Sprintf(" LET f%d score*%d", i, int(1e12)+i)
	}
	flat := "BY score DESC" + fields
	wide := flat + " PERIOD day PERIOD week PERIOD month PERIOD year PERIOD all"
	windows := flat + " PERIOD day PERIOD last 2 day PERIOD last 3 day PERIOD last 4 day PERIOD last 5 day"
	const narrow = "LB.CREATE global BY score DESC PERIOD day ADOPT"
	repeat := func(n int, text string) string {
		var b strings.Builder
		for i := range n {
			b.WriteString(strings.NewReplacer(":N+1", fmt.Sprint(i+1), ":N", fmt.Sprint(i)).Replace(text))
		}
		return b.String()
	}
	// Commands are parted by semicolons. Those of the transaction would not fit.
	for name, test := range map[string]struct{ before, transaction string }{
		"a new template":        {"", "LB.TEMPLATE SET t " + wide + "; COPY global t1"},
		"a template uncovered":  {"LB.TEMPLATE SET t " + wide + "; LB.TEMPLATE SET t1 BY score DESC", "LB.TEMPLATE DEL t1; RENAME global t1"},
		"a copy for a template": {"", "COPY global t1; LB.TEMPLATE SET t " + wide + " ADOPT"},
		"a copy for a board":    {"", "COPY global t1; LB.CREATE t1 " + wide + " ADOPT"},
		"new destinations":      {"", repeat(3, "LB.CREATE t:N "+flat+"; ZUNIONSTORE t:N 1 global;")},
		"an altered copy":       {narrow, "COPY global t1; LB.ALTER t1 " + windows},
		"new windows":           {narrow, "LB.ALTER global " + windows},
		"many small sets":       {repeat(2000, "ZADD t:N 1 ann;"), "LB.TEMPLATE SET t " + wide + " ADOPT"},
		"many new rows":         {"LB.CREATE t1 " + wide, "ZADD t1" + repeat(10_000, " 1 m:N")},
		"many new boards":       {"LB.TEMPLATE SET t " + wide, repeat(4000, "LB.WRITE t:N ann SET score 1;")},
		"carried rounds": {
			"LB.CREATE global BY score DESC CARRY PERIOD round ADOPT", repeat(100, "LB.NEXT global R:N+1; LB.WRITE global ann ADD score 1;"),
		},
		"copies after a flush": {"SELECT 1;" + repeat(9, "SET t:N 1;"), "FLUSHDB; SELECT 0;" + repeat(9, "COPY global t:N DB 1;")},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := startWithRanking(t)
			c := s.Dial()
			for line := range strings.SplitSeq(test.before+"; MULTI;"+test.transaction, ";") {
				if words := strings.Fields(line); len(words) > 0 {
					if err := c.Do(words...).Err(); err != nil {
						t.Fatalf("%.60s: %v", line, err)
					}
				}
			}
			if reply := c.Do("EXEC").JSON(); !strings.Contains(reply, "OOM") || !strings.Contains(reply, "would not fit") {
				t.Errorf("got %.200s", reply)
			}
		})
	}
}
