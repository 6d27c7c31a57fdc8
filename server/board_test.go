package server_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// What boards do is tested in ../test. Here is what its cases cannot say.

func TestBoardCommandsDoNotAllocate(t *testing.T) {
	for _, clauses := range []string{"", "TIES MEMBER RANKS DENSE 1", "RANKS SHARED 2 PERIOD day PERIOD all", "TEAMS 1", "CAP 500"} {
		t.Run(clauses, func(t *testing.T) {
			c := servertest.Start(t, server.Options{ManualClock: true}).Dial()
			talk(t, c, `LB.CREATE b BY score DESC BY time/laps ASC FIELD time DECIMAL 2 FIELD speed FLOAT `+clauses+` -> "OK"`)
			c.Do("LB.JOIN", "b", "red", "ann", "m1") // refused without TEAMS
			for i := range 300 {
				talk(t, c, fmt.Sprintf("LB.WRITE b m%d SET score %d -> 1", i, i))
			}
			// Each round moves a row across the board and back.
			round := []string{
				"LB.WRITE b ann SET score 1000 SET time 1.25 MAX laps 3 SET speed 0.5",
				"LB.RANK b ann",
				"LB.WRITE b ann MIN score -1 IF EXISTS WITHROW",
				"LB.TOP b 10 OFFSET 100 PERIOD all",
				"LB.AROUND b m150 5",
				"LB.STANDINGS b ann 3",
				"LB.COUNT b",
			}
			var want strings.Builder
			for _, command := range round {
				reply := c.Do(strings.Fields(command)...)
				if reply.Err() != nil {
					t.Fatalf("%s: %v", command, reply.Err())
				}
				want.WriteString(reply.Raw)
			}
			expectNoAllocations(t, c, []byte(strings.Join(round, "\r\n")+"\r\n"), want.String())
		})
	}
}

func TestBoardLimits(t *testing.T) {
	// Each command is made with something of size n, where it has a %s.
	bytes := func(n int) string { return strings.Repeat("x", n) }
	each := func(clause string) func(int) string {
		return func(n int) (clauses string) {
			for i := range n {
				clauses += strings.ReplaceAll(clause, "#", strconv.Itoa(i))
			}
			return clauses
		}
	}
	for _, tc := range []struct {
		command string
		of      func(n int) string
		limit   int
		names   string
	}{
		{"LB.CREATE new %s", each(" BY f# DESC"), 16, "16 BY terms"},
		{"LB.CREATE new BY f0 DESC %s", each(" FIELD f# INT"), 64, "64 fields"},
		{"LB.CREATE new BY %s DESC", bytes, 64, "64 bytes"},
		{"LB.CREATE new BY %s DESC", func(n int) string { return strings.Repeat("é", n) }, 32, "64 bytes"},
		{"LB.WRITE wide ann %s", each(" SET f# 1"), 64, "fields"},
		{"LB.WRITE b %s SET n 1", bytes, 4096, "member is 1 to 4096"},
		{"ZADD b 1 %s", bytes, 4096, "member is 1 to 4096"},
		{"LB.HIDE b %s", bytes, 4096, "member is 1 to 4096"},
		{"LB.JOIN b red %s", bytes, 4096, "member is 1 to 4096"},
		{"LB.JOIN b %s ann", bytes, 4096, "team is 1 to 4096"},
		{"LB.ERASE ann AS %s", bytes, 4096, "alias is 1 to 4096"},
		{"LB.WRITE b ann SET note %s", bytes, 65536, "at most 65536"},
		{"LB.WRITE b ann SET n 1 ID %s", bytes, 128, "token is 1 to 128"},
	} {
		t.Run(tc.command, func(t *testing.T) {
			c := servertest.Start(t, server.Options{}).Dial()
			talk(t, c, `
				LB.CREATE b BY n DESC FIELD note TEXT TEAMS 1 -> "OK"
				LB.CREATE wide BY f0 DESC`+each(" FIELD f# INT")(64)+` -> "OK"`)
			try := func(n int) error { return c.Do(strings.Fields(fmt.Sprintf(tc.command, tc.of(n)))...).Err() }
			if err := try(tc.limit + 1); err == nil || !strings.Contains(err.Error(), tc.names) || len(err.Error()) > 400 {
				t.Errorf("past the limit: %.500v, want a short error with %q", err, tc.names)
			}
			if err := try(tc.limit); err != nil {
				t.Errorf("at the limit: %v", err)
			}
		})
	}
}

// The widest row and the longest name make the longest cursor.
func TestLongestCursor(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	create, updates := strings.Fields("LB.CREATE b BY f0 DESC TEAMS 1"), []string(nil)
	for i := range 64 {
		field := "f" + strconv.Itoa(i)
		create, updates = append(create, "FIELD", field, "INT"), append(updates, "SET", field, "-9223372036854775807")
	}
	c.Do(create...)
	for _, letter := range []string{"a", "b"} {
		c.Do(slices.Concat([]string{"LB.WRITE", "b", strings.Repeat(letter, 4096)}, updates)...)
	}
	cursor := c.Do("LB.PAGE", "b", "0", "1").Items[0].Text
	if got := c.Do("LB.PAGE", "b", cursor, "1").JSON(); !strings.HasPrefix(got, `["0",[[2,"bbb`) {
		t.Errorf("the second page is %.100s", got)
	}
}

func TestBoardRepliesInRESP3(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	c.Do("HELLO", "3")
	c.Do(strings.Fields("LB.CREATE b BY n DESC BY m ASC FIELD n DECIMAL 2")...)
	const row = "*4\r\n:1\r\n$3\r\nann\r\n$4\r\n0.50\r\n_\r\n"
	for _, exchange := range [][2]string{
		{"LB.WRITE b ann SET n .5 WITHROW", "*3\r\n:1\r\n_\r\n" + row},
		{"LB.STANDINGS b bob 1", "*3\r\n:1\r\n*1\r\n" + row + "_\r\n"},
		{"LB.PERIODS b", "*1\r\n*4\r\n$3\r\nall\r\n_\r\n_\r\n:1\r\n"},
		{"LB.INFO b", "%5\r\n$10\r\ndefinition\r\n"},
		{"ZSCORE b ann", ",0.50\r\n"},
	} {
		if got := c.Do(strings.Fields(exchange[0])...).Raw; !strings.HasPrefix(got, exchange[1]) {
			t.Errorf("%s: got %q, want %q", exchange[0], got, exchange[1])
		}
	}
}

func TestSystemClockCannotBeSet(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	before := time.Now().Truncate(time.Second)
	talk(t, c, "LB.CLOCK 2999-01-01T00:00:00Z -> error: ERR the clock can be set only on a server started with --manual-clock")
	text := c.Do("LB.CLOCK").Text
	if now, err := time.Parse(time.RFC3339, text); err != nil || !strings.HasSuffix(text, "Z") || now.Before(before) || now.After(time.Now()) {
		t.Errorf("the time is %q (%v)", text, err)
	}
}

func TestSlowlogDoesNotTellWhoWasErased(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	talk(t, c, `
		CONFIG SET slowlog-log-slower-than 0 -> "OK"
		LB.ERASE ann AS x -> 0`)
	const want = `["LB.ERASE","(redacted)","(redacted)","(redacted)"]`
	if got := c.Do("SLOWLOG", "GET", "1").Items[0].Items[3].JSON(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGoCanCreateAgainWhatAClientCreated(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	c := s.Dial()
	talk(t, c, `LB.CREATE first FIELD name TEXT FIELD time FLOAT BY score DESC BY time ASC -> "OK"`)
	info, err := s.DB.Board("first").Info()
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"first", "second"} {
		if _, err := s.DB.CreateBoard(key, info.Definition); err != nil {
			t.Error(err)
		}
	}
	if got, want := c.Do("LB.INFO", "second").JSON(), c.Do("LB.INFO", "first").JSON(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
