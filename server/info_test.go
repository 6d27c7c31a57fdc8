package server_test

import (
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

func TestStatisticsCountAsInRedis(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		const pipeline = "SET a 1\nGET a\nGET a\nDEL a\nGET a\nGET a\nSET b 1\nMGET a b b\nZSCORE b m\nGET\nINCRBY b x\nSET brief 1 PX 1\n" +
			"MULTI\nGET b\nSELECT 1\nGET b\nEXEC\n"
		c.Write(pipeline)
		for range strings.Count(pipeline, "\n") {
			c.Read()
		}
		eventually(t, "the key has expired", func() bool { return infoField(c, "expired_keys") == "1" })
		for name, want := range map[string]string{
			"keyspace_hits":   `6`,
			"keyspace_misses": `4`,
			"cmdstat_get":     `calls=6,usec=\d+,usec_per_call=\d+\.\d\d,rejected_calls=1,failed_calls=0`,
			"cmdstat_incrby":  `calls=1,.*,rejected_calls=0,failed_calls=1`,
		} {
			if got := infoField(c, name); !regexp.MustCompile("^" + want + "$").MatchString(got) {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
		for range 200 {
			c.Do("GET", "b")
		}
		if got := infoField(c, "cmdstat_get"); strings.Contains(got, "usec=0,") {
			t.Errorf("GET takes no time: %s", got)
		}
		user, _ := strconv.ParseFloat(infoField(c, "used_cpu_user"), 64)
		system, _ := strconv.ParseFloat(infoField(c, "used_cpu_sys"), 64)
		if user+system <= 0 && runtime.GOOS != "windows" {
			t.Errorf("the processor's time is %v and %v", user, system)
		}
	})
}

func TestWaitWithoutFollowers(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c, other := dial(), dial()
		talk(t, c, `
			WAIT 0 0 -> 0
			WAIT -1 0 -> 0
			WAIT 1 1 -> 0
			WAIT x 1 -> error: ERR value is not an integer or out of range
			WAIT 1 0.5 -> error: ERR timeout is not an integer or out of range
			WAIT 1 -1 -> error: ERR timeout is negative
			WAIT 1 9223372036854775807 -> error: ERR timeout is out of range
			MULTI -> "OK"
			WAIT 1 0 -> "QUEUED"
			EXEC -> [0]`)
		id := c.Do("CLIENT", "ID").Text
		c.Write("WAIT 1 0\r\nPING\r\nWAIT 1 0\r\n")
		eventually(t, "the client is blocked", func() bool { return infoField(other, "blocked_clients") == "1" })
		talk(t, other, "CLIENT UNBLOCK "+id+" -> 1")
		expectReply(t, c, "0")
		expectReply(t, c, `"PONG"`)
		_ = c.Conn.Close()
		eventually(t, "the client is gone", func() bool { return infoField(other, "connected_clients") == "1" })
	})
}

func TestObjectDescribesAsRedis(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		for i := range 129 {
			talk(t, c, "ZADD z 1 m"+strconv.Itoa(i)+" -> 1\nSADD s m"+strconv.Itoa(i)+" -> 1")
			if i == 127 {
				talk(t, c, "OBJECT ENCODING z -> \"listpack\"\nOBJECT ENCODING s -> \"listpack\"")
			}
		}
		talk(t, c, `
			OBJECT ENCODING z -> "skiplist"
			OBJECT ENCODING s -> "hashtable"
			OBJECT REFCOUNT z -> 1
			OBJECT IDLETIME none -> null`)
	})
}
