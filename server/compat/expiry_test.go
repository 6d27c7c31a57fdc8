package compat_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/persist"
	"github.com/tiebreakdb/tiebreak/server"
)

// A clock stands still until a test moves it, which unlike LB.CLOCK is no write.
type clock struct{ millis atomic.Int64 }

func (c *clock) now() time.Time { return time.UnixMilli(c.millis.Load()) }

func serveWithClock(t *testing.T) (session, *clock, *core.DB) {
	c := new(clock)
	db := engine.New(engine.WithClock(c.now))
	t.Cleanup(func() { _ = db.Close() })
	return session{servertest.Serve(t, db, server.Options{}).Dial(), t}, c, (*core.DB)(db)
}

// So many other keys expire first that the server has not yet freed the one
// that each command asks about.
func TestExpiredKeyIsNeverSeen(t *testing.T) {
	s, clock, _ := serveWithClock(t)
	for _, c := range []struct{ create, command, want string }{
		{"SET k 5", "GET k", "null"},
		{"SET k 5", "MGET k", "[null]"},
		{"SET k 5", "INCR k", "1"},
		{"SET k 5", "SETNX k 1", "1"},
		{"SET k 5", "EXISTS k", "0"},
		{"SET k 5", "TYPE k", `"none"`},
		{"SET k 5", "TTL k", "-2"},
		{"SET k 5", "DEL k", "0"},
		{"SET k 5", "PERSIST k", "0"},
		{"SET k 5", "EXPIRE k 100", "0"},
		{"SET k 5", "RENAME k other", "error: ERR no such key"},
		{"SET k 5", "COPY k other", "0"},
		{"SET k 5", "KEYS *", "[]"},
		{"SET k 5", "SCAN 0 COUNT 100000", `["0",[]]`},
		{"SET k 5", "RANDOMKEY", "null"},
		{"SET k 5", "ZADD k 1 a", "1"},
		{"ZADD k 1 a", "ZRANGE k 0 -1", "[]"},
		{"ZADD k 1 a", "ZINCRBY k 1 a", `"1"`},
		{"ZADD k 1 a", "ZPOPMIN k", "[]"},
		{"SADD k a", "ZUNIONSTORE other 1 k", "0"},
		{"SADD k a", "SISMEMBER k a", "0"},
		{"HSET k a 1", "HGETALL k", "[]"},
		{"LB.CREATE k BY score DESC", "ZADD k 0.5 a", "1"},
	} {
		s.do("FLUSHALL")
		s.each("SET early%d 1 PX 999", 0, 2000)
		s.do("%s", c.create)
		s.do("PEXPIRE k 1000")
		clock.millis.Add(998)
		s.expect("PTTL k", "2")
		clock.millis.Add(2)
		s.expect(c.command, c.want)
		if ttl := s.do("PTTL k").Text; ttl != "-1" && ttl != "-2" {
			t.Errorf("after %s, PTTL is %s", c.command, ttl)
		}
	}
}

func TestExpiredKeysAreFreedUntouched(t *testing.T) {
	s, clock, db := serveWithClock(t)
	s.each("SET k%d 1 EX 1", 0, 5000)
	s.do("SET lasting 1 EX 2")
	clock.millis.Add(1000)
	// A snapshot would hide expired keys and a read would free some, so look
	// the way a replay does, which moves no time.
	stored := 0
	probe := core.Batch{Steps: make([]core.Step, 1), Observer: observer(func(space *state.Space) { stored = space.Len() })}
	for deadline := time.Now().Add(time.Minute); stored != 1; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d keys are still stored", stored)
		}
		probe.Time = 0
		db.Apply(&probe)
	}
}

type observer func(*state.Space)

func (o observer) Observe(_ int, space *state.Space, _ error) { o(space) }

func TestKeyThatExpiresWhileTheServerIsDownStaysExpired(t *testing.T) {
	dir, clock := t.TempDir(), new(clock)
	run := func(use func(session)) {
		db, err := persist.Open(dir, persist.WithClock(clock.now))
		if err != nil {
			t.Fatal(err)
		}
		use(session{servertest.Serve(t, db, server.Options{}).Dial(), t})
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
	}
	run(func(s session) {
		s.do("SET short 1 EX 10")
		s.do("SET long 1 EX 100")
	})
	clock.millis.Store(60_000)
	run(func(s session) {
		s.expect("KEYS *", `["long"]`)
		s.expect("TTL long", "40")
	})
	clock.millis.Store(0) // a clock that is set back revives nothing
	run(func(s session) { s.expect("KEYS *", `["long"]`) })
}
