package server_test

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestSubscriberInRESP2(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		sub, pub := dial(), dial()
		talk(t, sub, `
			UNSUBSCRIBE -> ["unsubscribe",null,0]
			PUNSUBSCRIBE a* -> ["punsubscribe","a*",0]
			SUBSCRIBE news -> ["subscribe","news",1]
			SUBSCRIBE news -> ["subscribe","news",1]
			PSUBSCRIBE n* -> ["psubscribe","n*",2]
			PING -> ["pong",""]
			PING hello -> ["pong","hello"]
			GET a -> error: ERR Can't execute 'get': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`)
		talk(t, pub, `
			PUBSUB CHANNELS -> ["news"]
			PUBSUB CHANNELS x* -> []
			PUBSUB NUMSUB news other -> ["news",1,"other",0]
			PUBSUB NUMPAT -> 1
			PUBLISH other m -> 0
			PUBLISH news m -> 2`)
		if list := pub.Do("CLIENT", "LIST", "TYPE", "pubsub").Text; strings.Count(list, "\n") != 1 || !strings.Contains(list, "flags=P db=0 sub=1 psub=1 ") {
			t.Errorf("the subscribers are %q", list)
		}
		expectReply(t, sub, `["message","news","m"]`)
		expectReply(t, sub, `["pmessage","n*","news","m"]`)
		talk(t, sub, `
			UNSUBSCRIBE -> ["unsubscribe","news",1]
			UNSUBSCRIBE -> ["unsubscribe",null,1]
			PUNSUBSCRIBE n* -> ["punsubscribe","n*",0]
			GET a -> null
			SUBSCRIBE news -> ["subscribe","news",1]
			RESET -> "RESET"
			PUBLISH news m -> 0`)
	})
}

func TestSubscriberInRESP3(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c, other := dial(), dial()
		c.Do("HELLO", "3")
		if got := c.Do("SUBSCRIBE", "news").Raw; got != ">3\r\n$9\r\nsubscribe\r\n$4\r\nnews\r\n:1\r\n" {
			t.Errorf("got %q", got)
		}
		talk(t, c, `
			PING -> "PONG"
			MULTI -> "OK"
			PUBLISH news one -> "QUEUED"
			INCR n -> "QUEUED"
			EXEC -> [1,1]`)
		if got := c.Read().Raw; got != ">3\r\n$7\r\nmessage\r\n$4\r\nnews\r\n$3\r\none\r\n" {
			t.Errorf("got %q", got)
		}
		talk(t, other, "WATCH n -> \"OK\"\nINCR n -> 2\nMULTI -> \"OK\"\nPUBLISH news aborted -> \"QUEUED\"\nEXEC -> null")
		c.Send("BZPOPMIN", "z", "0")
		talk(t, other, "PUBLISH news two -> 1")
		expectReply(t, c, `["message","news","two"]`)
	})
}

// The publishers run ahead, so that messages are sent both directly and as streams.
func TestSubscribersGetEveryMessageInOneOrder(t *testing.T) {
	const publishers, each = 2, 1500
	s := servertest.Start(t, server.Options{})
	subscribers := []*servertest.Client{s.Dial(), s.Dial()}
	for _, c := range subscribers {
		c.Do("SUBSCRIBE", "news")
	}
	var publishing sync.WaitGroup
	for p := range publishers {
		c := s.Dial()
		publishing.Go(func() {
			for i := range each {
				c.Do("PUBLISH", "news", fmt.Sprint(p, " ", i, " ", strings.Repeat("x", i*i%20_000)))
			}
		})
	}
	var order []string
	next := map[string]int{}
	for range publishers * each {
		text := subscribers[0].Read().Items[2].Text
		words := strings.SplitN(text, " ", 3)
		if i := next[words[0]]; words[1] != strconv.Itoa(i) || len(words[2]) != i*i%20_000 {
			t.Fatalf("got %.20q in place of message %d", text, i)
		}
		next[words[0]]++
		order = append(order, text)
	}
	publishing.Wait()
	subscribers[1].Send("UNSUBSCRIBE")
	for _, want := range order {
		if got := subscribers[1].Read().Items[2].Text; got != want {
			t.Fatalf("one subscriber got %.20q, and the other %.20q", want, got)
		}
	}
	expectReply(t, subscribers[1], `["unsubscribe","news",0]`)
	eventually(t, "the messages are freed", func() bool { return s.HeldByReaders() == 0 })
}

func TestSubscribersThatDoNotReadShareTheirMessagesAndAreDropped(t *testing.T) {
	const limit, stalled = 4 << 20, 8
	var log servertest.Log
	s := servertest.Start(t, server.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	s.SetMaxUnread(limit)
	for range stalled {
		s.Dial().Do("SUBSCRIBE", "news")
	}
	pub, reader, text := s.Dial(), s.Dial(), strings.Repeat("x", 256<<10)
	reader.Do("SUBSCRIBE", "news")
	for sent := 0; pub.Do("PUBLISH", "news", text).Text != "1"; sent++ {
		if got := reader.Read().Items[2].Text; got != text {
			t.Fatalf("the subscriber that reads got %d bytes", len(got))
		}
		if held := s.HeldByReaders(); held > 3*limit || sent > 1000 {
			t.Fatalf("after %d messages, subscribers hold %d bytes", sent, held)
		}
	}
	log.Await(t, "too many messages unread")
	reader.Read()
	eventually(t, "the messages are freed", func() bool { return s.HeldByReaders() == 0 })
}
