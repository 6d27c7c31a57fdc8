package server_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/net/socket"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/server"
)

func awaitBlocked(t *testing.T, observer *servertest.Client, n int) {
	t.Helper()
	eventually(t, strconv.Itoa(n)+" clients are blocked", func() bool {
		return infoField(observer, "blocked_clients") == strconv.Itoa(n)
	})
}

// blockInTurn blocks a new client on each command, in order.
func blockInTurn(t *testing.T, dial func() *servertest.Client, commands ...string) []*servertest.Client {
	t.Helper()
	observer := dial()
	var clients []*servertest.Client
	for i, command := range commands {
		clients = append(clients, dial())
		clients[i].Write(command + "\r\n")
		awaitBlocked(t, observer, i+1)
	}
	return clients
}

func TestBlockedClientsAreServedInOrder(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		blocked := blockInTurn(t, dial, "BZPOPMIN x z z 0", "BZPOPMIN z 0", "BZPOPMIN y z 0", "BZPOPMIN z 0")
		c := dial()
		talk(t, c, `ZADD z 1 a 2 b 3 c -> 3`)
		expectReply(t, blocked[0], `["z","a","1"]`)
		expectReply(t, blocked[1], `["z","b","2"]`)
		expectReply(t, blocked[2], `["z","c","3"]`)
		awaitBlocked(t, c, 1)
		talk(t, c, `
			ZADD other 4 d -> 1
			RENAME other z -> "OK"`)
		expectReply(t, blocked[3], `["z","d","4"]`)
	})
}

func TestBlockedClientWaitsForASortedSetThatStays(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		blocked := blockInTurn(t, dial, "PING\r\nBZPOPMAX z 0\r\nECHO after")[0]
		expectReply(t, blocked, `"PONG"`)
		talk(t, dial(), `
			MULTI -> "OK"
			ZADD z 1 gone -> "QUEUED"
			SET z text -> "QUEUED"
			EXEC -> [1,"OK"]
			SELECT 1 -> "OK"
			ZADD z 1 elsewhere -> 1
			SELECT 0 -> "OK"
			DEL z -> 1
			ZADD z 1 stays -> 1`)
		expectReply(t, blocked, `["z","stays","1"]`)
		expectReply(t, blocked, `"after"`)
	})
}

func TestEndsOfAWait(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c, blocked := dial(), dial()
		if got := blocked.Do("BZPOPMIN", "z", "0.01").Raw; got != "*-1\r\n" {
			t.Errorf("a timeout: %q", got)
		}
		id := blocked.Do("CLIENT", "ID").Text
		for reason, want := range map[string]string{
			"TIMEOUT": "null",
			"ERROR":   "error: UNBLOCKED client unblocked via CLIENT UNBLOCK",
		} {
			blocked.Send("BZPOPMIN", "z", "0")
			awaitBlocked(t, c, 1)
			if line := c.Do("CLIENT", "LIST", "ID", id).Text; !strings.Contains(line, " flags=b ") {
				t.Errorf("a blocked client: %q", line)
			}
			talk(t, c, "CLIENT UNBLOCK "+id+" "+reason+" -> 1")
			expectReply(t, blocked, want)
		}
		talk(t, c, "CLIENT UNBLOCK "+id+" -> 0")
	})
}

func TestClientThatLeavesTakesNoMember(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	c := s.Dial()
	for range 50 {
		blocked := blockInTurn(t, s.Dial, "BZPOPMIN z 0", "BZPOPMIN z 0")
		if err := blocked[0].Conn.Close(); err != nil {
			t.Fatal(err)
		}
		// On Linux the end of file is there when Close returns, and that must do.
		// Only the direct loop can look for it without waiting.
		if runtime.GOOS != "linux" || !socket.Direct {
			awaitBlocked(t, c, 1)
		}
		talk(t, c, `ZADD z 1 a -> 1`)
		expectReply(t, blocked[1], `["z","a","1"]`)
		awaitBlocked(t, c, 0)
	}
}

func TestWriteOfTheEmbeddingProgramWakesAClientOfEachServer(t *testing.T) {
	first := servertest.Start(t, server.Options{})
	second := servertest.Serve(t, first.DB, server.Options{})
	for _, s := range []*servertest.Server{first, second} {
		blocked := blockInTurn(t, s.Dial, "BZPOPMIN z 0")[0]
		add := &op.ZAdd{Key: []byte("z"), Pairs: []zset.Pair{{Member: []byte("a"), Score: 1}}}
		if err := (*core.DB)(s.DB).Write(0, add); err != nil {
			t.Fatal(err)
		}
		expectReply(t, blocked, `["z","a","1"]`)
	}
}

func TestEveryMemberIsPoppedOnce(t *testing.T) {
	const consumers, each = 6, 300
	s := servertest.Start(t, server.Options{})
	var clients []*servertest.Client
	for i := range consumers {
		clients = append(clients, s.Dial())
		keys := []string{"x y", "y x"}[i%2]
		clients[i].Write(strings.Repeat("BZPOPMIN "+keys+" 0\r\n", each))
	}
	producer := s.Dial()
	for i := range consumers * each {
		producer.Do("ZADD", []string{"x", "y", "y"}[i%3], "1", strconv.Itoa(i))
	}
	popped := map[string]bool{}
	for _, c := range clients {
		for range each {
			popped[c.Read().Items[1].Text] = true
		}
	}
	if len(popped) != consumers*each {
		t.Errorf("%d members were popped, of %d", len(popped), consumers*each)
	}
}

func TestPopsWaitForABoardToHaveARankedRow(t *testing.T) {
	addr := servertest.Start(t, server.Options{}).Addr
	dial := func() *servertest.Client { return servertest.Dial(t, addr) }
	c := dial()
	talk(t, c, `
		LB.CREATE b BY n DESC -> "OK"
		LB.HIDE b mia -> 1
		LB.TEMPLATE SET t: BY n DESC ZSET -> "OK"`)
	blocked := blockInTurn(t, dial, "BZPOPMAX b 0", "BZPOPMAX b 0", "BZPOPMAX b 0", "BZPOPMAX b 0", "BZPOPMIN t:a 0")
	talk(t, c, `
		ZADD b 9 mia -> 1
		ZADD b 1 zoe 1 abe -> 2`)
	expectReply(t, blocked[0], `["b","zoe","1"]`)
	expectReply(t, blocked[1], `["b","abe","1"]`)
	talk(t, c, `LB.SHOW b mia -> 1`)
	expectReply(t, blocked[2], `["b","mia","9"]`)
	talk(t, c, `LB.WRITE b ann SET n 2 -> 1`)
	expectReply(t, blocked[3], `["b","ann","2"]`)
	talk(t, c, `ZADD t:a 0.5 bob -> 1`)
	expectReply(t, blocked[4], `["t:a","bob","0.5"]`)
	talk(t, c, `EXISTS t:a -> 0`)
}
