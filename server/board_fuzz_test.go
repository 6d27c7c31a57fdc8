package server_test

import (
	"bytes"
	"encoding/base64"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A boardFixture is a server whose boards can be put back as they were, which
// lets all the inputs of a fuzz test share one connection.
type boardFixture struct {
	db    *core.DB
	conn  net.Conn
	saved []byte
}

const fixtureCommands = `LB.CLOCK 2026-01-05T12:00:00Z
LB.CREATE teams BY n DESC BY d/n ASC BY f DESC FIELD d DECIMAL 2 FIELD f FLOAT FIELD t TEXT RANKS DENSE 1 TEAMS 2 PERIOD day PERIOD all
LB.CREATE carry BY n DESC CARRY BY d ASC TIES MEMBER RANKS SHARED 1 PERIOD day ZONE Europe/Paris
LB.JOIN teams red ann bob
ZADD teams 3 ann 2 bob 2 cy
ZADD carry 3 ann 2 bob 2 cy 1 di
ZADD plain 1.5 ann
LB.CLOCK 2026-01-08T12:00:00Z
LB.ERASE di AS anon
LB.WRITE teams ann SET n 9223372036854775800 SET d 0.5 SET f 1e308 SET t x ID once
LB.WRITE teams bob SET n -1
LB.HIDE carry cy`

func newBoardFixture(f *testing.F) (*boardFixture, *servertest.Client) {
	s := servertest.Start(f, server.Options{ManualClock: true})
	c := s.Dial()
	for line := range strings.Lines(fixtureCommands) {
		if err := c.Do(strings.Fields(line)...).Err(); err != nil {
			f.Fatalf("%s: %v", line, err)
		}
	}
	x := &boardFixture{db: (*core.DB)(s.DB), conn: c.Conn}
	x.saved = x.save(f)
	return x, c
}

func (x *boardFixture) save(tb testing.TB) []byte {
	snapshot := x.db.Snapshot()
	defer snapshot.Release()
	var saved bytes.Buffer
	if err := snapshot.Save(&saved); err != nil {
		tb.Fatal(err)
	}
	return saved.Bytes()
}

func (x *boardFixture) restore(t *testing.T, saved []byte) {
	if err := x.db.Restore(bytes.NewReader(saved)); err != nil {
		t.Fatal(err)
	}
}

// keptOpen is a connection that outlives the test that borrows it.
type keptOpen struct{ net.Conn }

func (keptOpen) Close() error { return nil }

func (x *boardFixture) client(t *testing.T) *servertest.Client {
	return servertest.NewClient(t, keptOpen{x.conn})
}

func describeBoards(c *servertest.Client) (replies string) {
	for _, line := range []string{
		"LB.CLOCK", "DBSIZE", "TYPE plain", "LB.TOP teams -1 WITHTEAM WITHPREVIOUS", "LB.TOP teams -1 PERIOD all",
		"LB.TOP teams -1 TEAMS", "LB.TOP carry -1 WITHPREVIOUS", "LB.RANK carry cy",
	} {
		replies += c.Do(strings.Fields(line)...).JSON() + "\n"
	}
	return replies
}

// FuzzBoardCommands checks that any LB.* command gets one reply, that a refusal
// changes nothing, and that whatever is accepted survives a snapshot.
func FuzzBoardCommands(f *testing.F) {
	for line := range strings.Lines(`CREATE new BY a/b DESC FIELD a DECIMAL 9 FIELD é TEXT TIES LAST RANKS SHARED 1 CAP 3 REMEMBER 9223372036854775807
CREATE new BY a DESC CARRY PERIOD season 9999-12-30 9223372036854775807 PERIOD week ZONE Asia/Tokyo RETAIN 9223372036854775807
CREATE new BY a DESC PERIOD season 0001-01-01 1 ZONE ../zoneinfo/UTC
CREATE plain BY n ASC FIELD n DECIMAL 1 TEAMS 1 ADOPT
WRITE teams ann ADD n 1e999999999 MAX d 1e-999999999 IF BETTER
WRITE teams ann ADD f 1e308 SET t y ID once WITHROW
WRITE teams bob MIN n -0e99999999999999999999 SET d +.50E1 SET f 4.9e-324 IF EXISTS
TOP teams 9223372036854775807 OFFSET 1 PERIOD day:-3 TEAM red WITHTEAM WITHPREVIOUS
RANK carry anon PERIOD 2026-01-06
STANDINGS teams red -1 TEAMS PERIOD ALL
AROUND carry bob 2 PERIOD day:-9223372036854775808
AMONG teams 2 ann cy PERIOD 2026-W02
AMONG teams 9223372036854775807 ann
PAGE carry AAAA 1
COUNT carry PERIOD S99999999999999999999
INFO teams
DEL teams ann bob
HIDE teams ann
SHOW carry cy
JOIN teams blue ann
LEAVE teams bob
ERASE ann AS bob
CLOCK 9999-12-30T23:59:59.999+00:00`) {
		f.Add(strings.TrimSpace(line))
	}
	x, _ := newBoardFixture(f)
	commands := strings.Fields("CREATE WRITE TOP RANK STANDINGS AROUND AMONG PAGE COUNT INFO PERIODS DEL HIDE SHOW JOIN LEAVE ERASE CLOCK")
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split("LB."+line, " ")
		if !slices.Contains(commands, words[0][len("LB."):]) {
			t.Skip()
		}
		x.restore(t, x.saved)
		c := x.client(t)
		before := describeBoards(c)
		err := c.Do(words...).Err()
		after := describeBoards(c)
		if err != nil && after != before {
			t.Fatalf("refused with %v, but changed\n%s\ninto\n%s", err, before, after)
		}
		x.restore(t, x.save(t))
		if describeBoards(c) != after {
			t.Fatalf("a snapshot changed\n%s\ninto\n%s", after, describeBoards(c))
		}
		if err == nil && words[0] == "LB.CREATE" {
			again := []string{"LB.CREATE", words[1]}
			for _, word := range c.Do("LB.INFO", words[1]).Items[1].Items {
				again = append(again, word.Text)
			}
			if err := c.Do(again...).Err(); err != nil {
				t.Fatalf("%q: %v", again, err)
			}
		}
	})
}

// FuzzCursor checks that any cursor is refused, or gives the end of a view.
func FuzzCursor(f *testing.F) {
	x, c := newBoardFixture(f)
	views := []string{"teams", "teams TEAM red", "teams PERIOD day:-3 TEAM red", "teams TEAMS", "carry", "carry PERIOD day:-1"}
	page := func(c *servertest.Client, view uint8, cursor, count string) servertest.Reply {
		words := strings.Fields(views[int(view)%len(views)])
		return c.Do(slices.Concat([]string{"LB.PAGE", words[0], cursor, count}, words[1:])...)
	}
	for view := range uint8(len(views)) {
		cursor, _ := base64.RawURLEncoding.DecodeString(page(c, view, "0", "1").Items[0].Text) // "0" is empty
		f.Add(view, cursor)
	}
	f.Fuzz(func(t *testing.T, view uint8, cursor []byte) {
		reply := page(x.client(t), view, base64.RawURLEncoding.EncodeToString(cursor), "-1")
		if reply.Err() == nil && reply.Items[0].Text != "0" ||
			reply.Err() != nil && !strings.Contains(reply.Text, "cursor") && !strings.Contains(reply.Text, "no such period") {
			t.Fatal(reply.JSON())
		}
	})
}
