package server_test

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/stats"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// wideRows rows of wideMember make a reply of 8 MB, which is more than the
// kernel takes for a client that does not read.
const wideRows = 8000

func wideMember(i int) string { return fmt.Sprintf("%01000d", i) }

// fillWide makes key a new sorted set or, if its name starts with b, a new board.
func fillWide(t *testing.T, c *servertest.Client, key string) {
	t.Helper()
	c.Do("DEL", key)
	if key[0] == 'b' {
		c.Do("LB.CREATE", key, "BY", "score", "DESC")
	}
	for first := 0; first < wideRows; first += 100 {
		add := []string{"ZADD", key}
		for i := first; i < first+100; i++ {
			add = append(add, strconv.Itoa(i), wideMember(i))
		}
		if err := c.Do(add...).Err(); err != nil {
			t.Fatalf("a write was refused: %v", err)
		}
	}
}

// startReading sends commands on a new connection, and returns once the server
// has run the first of them.
func startReading(t *testing.T, s *servertest.Server, commands string) *servertest.Client {
	t.Helper()
	name, _, _ := strings.Cut(strings.ToLower(commands), " ")
	calls := func() uint64 { return stats.Of(s).Commands[name] }
	before, c := calls(), s.Dial()
	c.Write(commands + "\r\n")
	eventually(t, name+" has run", func() bool { return calls() > before })
	return c
}

func TestLongReplyWaitsForItsReader(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	s.SetMaxUnread(1 << 20)
	writer := s.Dial()
	fillWide(t, writer, "b")
	var readers []*servertest.Client
	for _, read := range []string{"LB.TOP b -1", "LB.EXPORT b", "ZRANGE b 0 -1", "LB.TOP b 1000"} {
		readers = append(readers, startReading(t, s, read))
	}
	talk(t, writer, `ZREMRANGEBYRANK b 0 3999 -> 4000`)
	if held := s.HeldByReaders(); held > 1<<20 {
		t.Errorf("readers hold %d bytes", held)
	}
	got := []int{len(readers[0].Read().Items), len(readers[1].Read().Items[1].Items), len(readers[2].Read().Items), len(readers[3].Read().Items)}
	if want := []int{wideRows, wideRows, wideRows, 1000}; !slices.Equal(got, want) {
		t.Errorf("got %d rows, want %d", got, want)
	}
	eventually(t, "all is released", func() bool { return s.HeldByReaders() == 0 && !paged.AnyFrozen() })
}

func TestClientMaySendAllBeforeItReadsALongReply(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	fillWide(t, s.Dial(), "z")
	c := startReading(t, s, "ZRANGE z 0 -1")
	value := strings.Repeat("v", 12<<20)
	c.Write(servertest.Encode("SET", "k", value) + "ZRANGE z 1 -1\r\nPING\r\nZREMRANGEBYRANK z 0 0\r\nZRANGE z 2 -1\r\nPING\r\nZCARD z\r\n")
	if err := c.Conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	talk(t, s.Dial(), `EXISTS k -> 0`)
	var got []string
	for range 8 {
		reply := c.Read()
		got = append(got, cmp.Or(reply.Text, strconv.Itoa(len(reply.Items))))
	}
	if want := "8000 OK 7999 PONG 1 7997 PONG 7999"; strings.Join(got, " ") != want || c.Rest() != "" {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongRepliesKeepTheirPlacesInATransaction(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	add := []string{"ZADD", "z"}
	for i := range 2000 {
		add = append(add, strconv.Itoa(i), strconv.Itoa(i))
	}
	c.Do(add...)
	queued := []string{"ZRANGE z 0 -1", "ECHO a", "ZREM z 0", "ZRANGE z 0 -1", "ZUNION 1 z", "DEL z", "CLIENT KILL SKIPME no", "ZRANGE z 0 -1", "ECHO b"}
	c.Write("MULTI\r\n" + strings.Join(queued, "\r\n") + "\r\nEXEC\r\n")
	for range 1 + len(queued) {
		c.Read()
	}
	var got []string
	for _, reply := range c.Read().Items {
		got = append(got, cmp.Or(reply.Text, strconv.Itoa(len(reply.Items))))
	}
	if want := "2000 a 1 1999 1999 1 1 0 b"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestManyShortRepliesWaitForTheirReaderToo(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	value := strings.Repeat("x", 200<<10)
	s.Dial().Do("SET", "k", value)
	c := startReading(t, s, strings.Repeat("GET k\r\n", 150)+"GET missing\r\nHLEN k")
	talk(t, s.Dial(), `DEL k -> 1`)
	if held := s.HeldByReaders(); held > 10<<20 {
		t.Errorf("the reader holds %d bytes", held)
	}
	for i := range 150 {
		if got := c.Read().Text; got != value {
			t.Fatalf("reply %d has %d bytes", i, len(got))
		}
	}
	expectReply(t, c, `null`)
	expectReply(t, c, `error: WRONGTYPE Operation against a key holding the wrong kind of value`)
}
