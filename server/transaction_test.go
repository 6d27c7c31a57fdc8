package server_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestTransactions(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		talk(t, dial(), `
			EXEC -> error: ERR EXEC without MULTI
			DISCARD -> error: ERR DISCARD without MULTI
			MULTI -> "OK"
			EXEC -> []
			MULTI -> "OK"
			MULTI -> error: ERR MULTI calls can not be nested
			WATCH k -> error: ERR WATCH inside MULTI is not allowed
			SET k v -> "QUEUED"
			ZADD k 1 a -> "QUEUED"
			ZADD z one a -> "QUEUED"
			BZPOPMIN z 0 -> "QUEUED"
			GET k -> "QUEUED"
			EXEC -> ["OK",error: WRONGTYPE Operation against a key holding the wrong kind of value,error: ERR value is not a valid float,null,"v"]
			MULTI -> "OK"
			PING -> "QUEUED"
			GET k -> "QUEUED"
			SELECT 2 -> "QUEUED"
			SELECT 99 -> "QUEUED"
			SET k two -> "QUEUED"
			ECHO e -> "QUEUED"
			INFO nothing -> "QUEUED"
			GET k -> "QUEUED"
			EXEC -> ["PONG","v","OK",error: ERR DB index is out of range,"OK","e","","two"]
			GET k -> "two"
			MULTI -> "OK"
			SELECT 0 -> "QUEUED"
			DEL k -> "QUEUED"
			DISCARD -> "OK"
			MULTI -> "OK"
			DEL k -> "QUEUED"
			GET -> error: ERR wrong number of arguments for 'get' command
			DEL k -> "QUEUED"
			EXEC -> error: EXECABORT Transaction discarded because of previous errors.
			MULTI -> "OK"
			SAVE -> error: ERR Command not allowed inside a transaction
			EXEC -> error: EXECABORT Transaction discarded because of previous errors.
			MULTI -> "OK"
			DEL k -> "QUEUED"
			EXEC now -> error: EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command
			GET k -> "two"`)
	})
}

func TestWatch(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		for _, test := range []struct {
			watcher, other string
			runs           bool
		}{
			{"WATCH k", "GET k", true},
			{"WATCH k", "SET other 1", true},
			{"WATCH k", "SET k 1", false},
			{"WATCH other k", "DEL k", false},
			{"WATCH k", "FLUSHALL", false},
			{"WATCH none", "SET none 1;DEL none", false},
			{"WATCH k;SET k 2", "PING", false},
			{"WATCH k;SET k 2;WATCH k", "PING", false},
			{"WATCH k;UNWATCH;WATCH k", "SET k 2", false},
			{"WATCH k;MULTI;EXEC;WATCH k", "SET k 2", false},
			{"WATCH k;SELECT 1;WATCH k", "SELECT 1;SET k 2", false},
			{"WATCH k;SELECT 1", "SET k 2", false},
			{"WATCH k", "SELECT 1;SET k 2", true},
			{"WATCH k;UNWATCH", "SET k 2", true},
			{"WATCH k;MULTI;DISCARD", "SET k 2", true},
			{"WATCH k;MULTI;EXEC", "SET k 2", true},
			{"WATCH k;RESET", "SET k 2", true},
		} {
			run := func(c *servertest.Client, commands string) (last servertest.Reply) {
				for command := range strings.SplitSeq(commands, ";") {
					last = c.Do(strings.Fields(command)...)
				}
				return last
			}
			watcher := dial()
			run(watcher, "FLUSHALL;SET k 1;"+test.watcher)
			run(dial(), test.other)
			want := map[bool]string{true: "*2\r\n+OK\r\n+OK\r\n:1\r\n", false: "*-1\r\n:0\r\n"}[test.runs]
			if got := run(watcher, "MULTI;UNWATCH;SET done 1;EXEC").Raw + run(watcher, "EXISTS done").Raw; got != want {
				t.Errorf("%s, then another client's %s: got %q, want %q", test.watcher, test.other, got, want)
			}
		}
	})
}

func TestKeyIsWatchedOnce(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		talk(t, c, `
			WATCH k k other -> "OK"
			WATCH k -> "OK"`)
		if info := c.Do("CLIENT", "INFO").Text; !strings.Contains(info, " watch=2 ") {
			t.Errorf("want 2 watched keys in %s", info)
		}
	})
}

func TestTransactionsAreIsolated(t *testing.T) {
	const clients, rounds = 4, 200
	s := servertest.Start(t, server.Options{})
	var group sync.WaitGroup
	for range clients {
		c := s.Dial()
		group.Go(func() {
			for range rounds {
				c.Write("MULTI\r\nINCR a\r\nPING\r\nINCR b\r\nEXEC\r\n")
				for range 4 {
					c.Read()
				}
				if got := c.Read(); got.Items[0].Text != got.Items[2].Text {
					t.Errorf("two counters that move together: %s", got.JSON())
				}
			}
		})
	}
	group.Wait()
	talk(t, s.Dial(), `MGET a b -> ["800","800"]`)
}

// The input that held a queued command is used again long before EXEC.
func TestLongTransactionKeepsItsArguments(t *testing.T) {
	c := servertest.Start(t, server.Options{}).Dial()
	var sent []string
	c.Do("MULTI")
	for i := range 1500 {
		sent = append(sent, strings.Repeat(string(rune('a'+i%26)), i*7%5000))
		c.Do("ECHO", sent[i])
	}
	replies := c.Do("EXEC").Items
	for i, want := range sent {
		if replies[i].Text != want {
			t.Fatalf("reply %d: got %.20q, want %.20q", i, replies[i].Text, want)
		}
	}
}
