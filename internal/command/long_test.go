package command_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A pieceSink collects a reply, and notes its largest piece.
type pieceSink struct {
	reply   []byte
	largest int
}

func (s *pieceSink) Write(piece []byte) (int, error) {
	s.reply, s.largest = append(s.reply, piece...), max(s.largest, len(piece))
	return len(piece), nil
}

func (*pieceSink) Reserve(int) error { return nil }

// start replies to a read under the lock, or returns it if it is put off.
func (c *caller) start(line string) (long *command.LongRead) {
	args := toArgs(strings.Fields(line))
	cmd, err := c.table.Find(args)
	if err == nil {
		err = c.db.Read(0, func(space *state.Space) error {
			err := c.context.Reply(cmd, args, nil, space, space.Now(), nil)
			if errors.Is(err, command.ErrLong) {
				long, err = c.context.PutOff(cmd, args, space), nil
			}
			return err
		})
	}
	if err != nil {
		c.t.Fatalf("%.60s: %v", line, err)
	}
	return long
}

// raw returns the bytes of a command's reply.
func (c *caller) raw(format string, args ...any) string {
	c.context.Out.Rewind(0)
	if err := c.run(strings.Fields(fmt.Sprintf(format, args...))); err != nil {
		c.t.Fatalf("%.60s: %v", format, err)
	}
	return string(c.context.Out.Buffer)
}

func TestLongReadsShowTheInstantOfTheirCommand(t *testing.T) {
	const rows = 3000
	c := newCaller(t, true)
	fill := func(round int) {
		for i := range rows {
			score := (i*7 + round) % 1000
			c.raw("ZADD z %d member%d", score, i+round)
			c.raw("LB.WRITE b member%d SET score %d SET note n%d", i+round, score, round)
			c.raw("LB.JOIN b team%d member%d", (i+round)%2, i)
			c.raw("HSET h member%d %050d", i, score)
			c.raw("SADD s member%d", 2*i+round)
		}
		c.raw("SET text %s", strings.Repeat(strconv.Itoa(round), 20_000))
		c.raw("HSET wide field %s", strings.Repeat(strconv.Itoa(round), 20_000))
	}
	c.raw("LB.CREATE b BY score DESC FIELD note TEXT RANKS DENSE 1 TEAMS 1 PERIOD day")
	fill(0)
	c.raw("LB.CLOCK 1970-01-02T00:00:00Z")
	fill(1)
	among := "LB.AMONG b 2000"
	for i := range 2000 {
		among += " member" + strconv.Itoa(i)
	}
	reads := []string{
		"LB.TOP b -1", "LB.TOP b 2000 OFFSET 5 WITHPREVIOUS WITHTEAM", "LB.TOP b -1 PERIOD day:-1", "LB.TOP b -1 TEAM team1",
		"LB.STANDINGS b member7 2000", "LB.AROUND b member7 2000", "LB.PAGE b 0 2000", "LB.EXPORT b", among,
		"ZRANGE z 0 -1 WITHSCORES", "ZREVRANGE b 0 -1 WITHSCORES", "ZRANGEBYSCORE z 5 900", "ZSCAN z 0 COUNT 100000",
		"ZUNION 3 z s missing WITHSCORES", "ZINTER 2 z s", "ZDIFF 2 z s", "ZINTERCARD 2 z s",
		"HGETALL h", "HKEYS h", "HVALS h", "HSCAN h 0 COUNT 100000", "SMEMBERS s", "SSCAN s 0 COUNT 100000",
		"MGET" + strings.Repeat(" text", 50), "HMGET wide" + strings.Repeat(" field", 50),
	}
	wants, longs := make([]string, len(reads)), make([]*command.LongRead, len(reads))
	for i, read := range reads {
		c.context.Out.RESP3 = i%2 == 0
		c.inWrite = !strings.HasPrefix(read, "ZSCAN") // A script's read runs in place, but its ZSCAN has another order.
		wants[i] = c.raw("%s", read)
		c.inWrite = false
		if c.raw("%s", read) != wants[i] {
			t.Errorf("%.60s: Do and Apply differ", read)
		}
		longs[i] = c.start(read)
		if longs[i] == nil {
			t.Fatalf("%.60s is not put off", read)
		}
	}
	fill(2)
	c.raw("LB.ERASE member7")
	c.raw("DEL s text")
	for i, long := range longs {
		var sink pieceSink
		if err := long.Send(&sink); err != nil || string(sink.reply) != wants[i] || sink.largest > 100_000 {
			t.Errorf("%.60s: got %d bytes, up to %d at once (%v); want %d", reads[i], len(sink.reply), sink.largest, err, len(wants[i]))
		}
		long.Release()
	}
	for _, read := range []string{"ZRANDMEMBER z 2000", "HRANDFIELD h -2000"} {
		var sink pieceSink
		long := c.start(read)
		if long == nil || long.Send(&sink) != nil || len(casetest.ParseRESP(t, sink.reply).Items) != 2000 {
			t.Fatalf("%s: got %.60q", read, sink.reply)
		}
		long.Release()
	}
	for _, read := range []string{"LB.TOP b 1000", "ZRANGE z 0 999", "ZINTER 2 z missing", "ZSCAN z 0", "HGETALL wide", "ZCOUNT z -inf +inf"} {
		if c.start(read) != nil {
			t.Errorf("%s is put off", read)
		}
	}
}

func TestLargeCombinationHasTheOrderOfASmallOne(t *testing.T) {
	c := newCaller(t, false)
	for i := range 2000 {
		c.raw("ZADD z %d m%d", i%50, i)
	}
	// The result is judged by the size of all the inputs together.
	many := "ZUNION 51" + strings.Repeat(" z", 51) + " AGGREGATE MAX WITHSCORES"
	if got, want := c.raw("%s", many), c.raw("ZUNION 1 z WITHSCORES"); got != want {
		t.Errorf("got %.100q, want %.100q", got, want)
	}
}
