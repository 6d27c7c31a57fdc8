package server_test

import (
	"log/slog"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/persist"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestServerCommands(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		talk(t, c, `
			ROLE -> ["master",0,[]]
			BGSAVE now -> error: ERR syntax error
			SHUTDOWN later -> error: ERR syntax error
			SHUTDOWN SAVE NOSAVE -> error: ERR syntax error
			SHUTDOWN ABORT -> error: ERR No shutdown in progress.
			FUNCTION FLUSH -> "OK"
			FUNCTION FLUSH all -> error: ERR FUNCTION FLUSH only supports SYNC|ASYNC option
			function flush sync x -> error: ERR unknown subcommand or wrong number of arguments for 'flush'. Try FUNCTION HELP.
			SCRIPT FLUSH ASYNC -> "OK"
			SCRIPT FLUSH all -> error: ERR SCRIPT FLUSH only support SYNC|ASYNC option
			MEMORY USAGE none SAMPLES 0 -> null
			MEMORY USAGE none SAMPLES -1 -> error: ERR syntax error
			MEMORY USAGE none SAMPLES -> error: ERR syntax error`)

		c.Do("SET", "k", strings.Repeat("x", 10_000))
		if got, _ := strconv.Atoi(c.Do("MEMORY", "USAGE", "k").Text); got < 10_000 || got > 13_000 {
			t.Errorf("a string of 10,000 bytes takes %d", got)
		}
		before := time.Now().Unix()
		if got, _ := strconv.ParseInt(c.Do("TIME").Items[0].Text, 10, 64); got < before || got > time.Now().Unix() {
			t.Errorf("TIME is %d, at %d", got, before)
		}
	})
}

func TestConfig(t *testing.T) {
	const failed = "error: ERR CONFIG SET failed (possibly related to argument "
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		talk(t, dial(), `
			CONFIG GET databases datab?ses -> ["databases","16"]
			CONFIG GET MaxMemory -> ["MaxMemory","0"]
			CONFIG GET nope -> []
			CONFIG SET zset-max-ziplist-entries 5 hash-max-listpack-value 1kb -> "OK"
			CONFIG GET zset-max-l*entries -> ["zset-max-listpack-entries","5"]
			CONFIG GET hash-max-ziplist-value -> ["hash-max-ziplist-value","1024"]
			CONFIG SET a b c -> error: ERR syntax error
			CONFIG SET "" 1 -> error: ERR Unknown option or number of arguments for CONFIG SET - ''
			CONFIG SET databases 3 -> `+failed+`'databases') - can't set immutable config
			CONFIG SET zset-max-listpack-value x -> `+failed+`'zset-max-listpack-value') - argument must be a memory value
			CONFIG SET slowlog-max-len x -> `+failed+`'slowlog-max-len') - argument couldn't be parsed into an integer
			CONFIG SET slowlog-max-len 1 slowlog-max-len 2 -> `+failed+`'slowlog-max-len') - duplicate parameter
			CONFIG SET slowlog-max-len 1 set-max-intset-entries -1 -> `+failed+`'set-max-intset-entries') - argument must be between 0 and 9223372036854775807 inclusive
			CONFIG GET slowlog-max-len -> ["slowlog-max-len","128"]`)
	})
}

func TestInfo(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		talk(t, c, `
			SET a 1 -> "OK"
			SELECT 9 -> "OK"
			SET b 1 -> "OK"
			SET c 1 EX 1000 -> "OK"
			ZCARD b -> error: WRONGTYPE Operation against a key holding the wrong kind of value
			INFO nope -> ""
			INFO CLUSTER -> "# Cluster\r\ncluster_enabled:0\r\n"`)
		for name, want := range map[string]string{
			"redis_version": "8.", "role": "master", "connected_clients": "1", "loading": "0", "maxmemory_human": "0B",
			"db0": "keys=1,expires=0,", "db9": "keys=2,expires=1,", "cmdstat_set": "calls=3", "total_error_replies": "1",
		} {
			if got := infoField(c, name); !strings.HasPrefix(got, want) {
				t.Errorf("%s is %q, want %q", name, got, want)
			}
		}
		if got := c.Do("INFO").Text; !strings.Contains(got, "\r\n\r\n# Memory\r\nused_memory:") || strings.Contains(got, "cmdstat") {
			t.Errorf("the default sections: %q", got)
		}
	})
}

func TestSlowlog(t *testing.T) {
	likeRedis(t, "sesame", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		talk(t, c, `
			AUTH sesame -> "OK"
			CLIENT SETNAME ann -> "OK"
			SLOWLOG GET -2 -> error: ERR count should be greater than or equal to -1
			CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 4 -> "OK"`)
		c.Write("GET dropped\r\nAUTH sesame\r\nGET " + strings.Repeat("k", 130) + "\r\nDEL" + strings.Repeat(" k", 40) + "\r\nGET last\r\n")
		for range 5 {
			c.Read()
		}
		entries := c.Do("SLOWLOG", "GET", "-1").Items
		for i, want := range []string{
			`["GET","last"]`,
			`["DEL"` + strings.Repeat(`,"k"`, 30) + `,"... (10 more arguments)"]`,
			`["GET","` + strings.Repeat("k", 128) + `... (2 more bytes)"]`,
			`["AUTH","(redacted)"]`,
		} {
			entry := entries[i].Items
			if got := entry[3].JSON(); got != want || entry[4].Text != c.Conn.LocalAddr().String() || entry[5].Text != "ann" {
				t.Errorf("entry %d is %s, want %s", i, entries[i].JSON(), want)
			}
		}
		talk(t, c, `
			SLOWLOG LEN -> 4
			CONFIG SET slowlog-log-slower-than -1 -> "OK"
			SLOWLOG RESET -> "OK"
			SLOWLOG GET -> []`)
	})
}

func TestPasswordIsNeverShown(t *testing.T) {
	c := servertest.Start(t, server.Options{Password: "sesame"}).Dial()
	for command := range strings.SplitSeq("AUTH sesame;CONFIG SET slowlog-log-slower-than 0;AUTH default sesame;"+
		"HELLO 2 AUTH default sesame;CONFIG SET requirepass sesame;MULTI;AUTH sesame;EXEC", ";") {
		c.Do(strings.Fields(command)...)
	}
	shown := c.Do("SLOWLOG", "GET", "-1").Raw + c.Do("CONFIG", "GET", "*").Raw + c.Do("INFO", "all").Raw + c.Do("CLIENT", "LIST").Raw
	if strings.Contains(shown, "sesame") || !strings.Contains(shown, "HELLO") {
		t.Errorf("got %q", shown)
	}
}

func TestSaving(t *testing.T) {
	const nowhere = "error: ERR this server keeps its data in memory only, and has nowhere to save it"
	talk(t, servertest.Start(t, server.Options{}).Dial(), `
		SAVE -> `+nowhere+`
		BGSAVE -> `+nowhere+`
		SHUTDOWN SAVE -> error: ERR Errors trying to SHUTDOWN. Check logs.
		CONFIG GET appendonly -> ["appendonly","no"]`)

	db, err := persist.Open(t.TempDir(), persist.WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	c := servertest.Serve(t, db, server.Options{}).Dial()
	saved := func() bool { return infoField(c, "rdb_changes_since_last_save") == "0" }
	talk(t, c, `
		CONFIG GET append* -> ["appendfsync","always","appendonly","yes"]
		SET k 1 -> "OK"`)
	if saved() {
		t.Error("a write counts as saved before any snapshot")
	}
	talk(t, c, `SAVE -> "OK"`)
	if !saved() || c.Do("LASTSAVE").Text != infoField(c, "rdb_last_save_time") {
		t.Errorf("after SAVE: %s", c.Do("INFO", "persistence").Text)
	}
	talk(t, c, `
		SET k 2 -> "OK"
		BGSAVE -> "Background saving started"`)
	eventually(t, "the snapshot is written", saved)
}

func TestShutdownEndsServe(t *testing.T) {
	s := servertest.Start(t, server.Options{})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c, other := servertest.Dial(t, listener.Addr().String()), s.Dial()
	other.Do("PING")
	c.Write("SET k v\r\nSHUTDOWN\r\nPING\r\n")
	if err := s.Serve(listener); err != nil {
		t.Error(err)
	}
	if got := c.Rest() + other.Rest(); got != "+OK\r\n" {
		t.Errorf("the clients got %q", got)
	}
}
