package compat_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

var (
	trace     = flag.Bool("commands", false, "log each command of the differential test")
	firstSeed = flag.Uint64("seed", 1, "the first seed of the differential test")
	seeds     = flag.Uint64("seeds", 8, "how many seeds the differential test runs")
)

const roundsPerSeed = 2000

// TestSameRepliesAsRedis sends the same random commands to both servers, from
// two connections so that one can spoil the other's WATCH.
func TestSameRepliesAsRedis(t *testing.T) { bothWays(t, compareReplies) }

func compareReplies(t *testing.T, ours, redis string) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			g := newGenerator(seed)
			twins := []*twin{newTwin(t, ours, redis, "2"), newTwin(t, ours, redis, "3")}
			twins[0].run([]string{"FLUSHALL"})
			for range roundsPerSeed {
				w := pick(g, twins)
				var pipeline [][]string
				for range 1 + g.IntN(3) {
					pipeline = append(pipeline, g.commandOrScript())
				}
				if w.inMulti && g.IntN(2) == 0 {
					pipeline = append(pipeline, []string{"EXEC"})
				}
				w.run(pipeline...)
				if g.IntN(10) == 0 && !w.inMulti {
					w.compareKey(g.draw("key")[0])
				}
			}
		})
	}
}

// TestSameWritesSpoilAWatch watches a key of each random command while it runs.
func TestSameWritesSpoilAWatch(t *testing.T) { bothWays(t, compareWatches) }

func compareWatches(t *testing.T, ours, redis string) {
	watcher, writer := newTwin(t, ours, redis, "2"), newTwin(t, ours, redis, "2")
	g := newGenerator(*firstSeed)
	for range *seeds * roundsPerSeed / 2 {
		command := g.command()
		if len(command) < 2 || strings.EqualFold(command[0], "MULTI") || strings.EqualFold(command[0], "SELECT") {
			continue
		}
		key := command[1]
		if len(command) > 2 && g.IntN(4) == 0 {
			key = command[2]
		}
		watcher.run([]string{"WATCH", key})
		writer.run(command)
		send(watcher.ours, []string{"MULTI"}, []string{"EXEC"})
		send(watcher.redis, []string{"MULTI"}, []string{"EXEC"})
		for range 2 {
			if got, want := watcher.ours.Read(), watcher.redis.Read(); got.Raw != want.Raw {
				t.Fatalf("after %q, the watcher of %q got %q, and from Redis %q", command, key, got.Raw, want.Raw)
			}
		}
	}
}

// bothWays runs a comparison with plain sorted sets, and again under the template that
// makes each of them a board which no command can tell from one.
func bothWays(t *testing.T, compare func(t *testing.T, ours, redis string)) {
	t.Run("plain", func(t *testing.T) {
		t.Parallel()
		ours, redis := startBoth(t)
		compare(t, ours, redis)
	})
	t.Run("template", func(t *testing.T) {
		t.Parallel()
		ours, redis := startBoth(t)
		c := servertest.Dial(t, ours)
		for database := range state.Spaces {
			c.Do("SELECT", strconv.Itoa(database))
			if err := c.Do("LB.TEMPLATE", "SET", "", "BY", "score", "ASC", "TIES", "MEMBER", "ZSET").Err(); err != nil {
				t.Fatal(err)
			}
		}
		compare(t, ours, redis)
	})
}

func startBoth(t *testing.T) (ours, redis string) {
	// Redis prints a stored -0 as 0 in a packed set only, so keep sets packed.
	// A high hz ends its short waits on time.
	redis = redistest.Start(t, "--zset-max-listpack-entries", "10000", "--zset-max-listpack-value", "1000", "--hz", "500")
	return servertest.Start(t, server.Options{}).Addr, redis
}

// A twin is a connection to each server, both in the same state.
type twin struct {
	t           *testing.T
	ours, redis *servertest.Client
	inMulti     bool
	queued      [][]string
}

func newTwin(t *testing.T, ours, redis, protocol string) *twin {
	w := &twin{t: t, ours: servertest.Dial(t, ours), redis: servertest.Dial(t, redis)}
	w.ours.Do("HELLO", protocol)
	w.redis.Do("HELLO", protocol)
	return w
}

// compareKey reads all that a key holds, to catch a wrong write near its cause.
func (w *twin) compareKey(key string) {
	w.run([]string{"ZRANGE", key, "0", "-1", "WITHSCORES"}, []string{"HGETALL", key},
		[]string{"SMEMBERS", key}, []string{"GET", key}, []string{"PTTL", key})
}

func (w *twin) run(pipeline ...[]string) {
	send(w.ours, pipeline...)
	send(w.redis, pipeline...)
	for _, command := range pipeline {
		got, want := w.ours.Read(), w.redis.Read()
		if *trace {
			w.t.Logf("%p %.20q", w, command)
		}
		name := strings.ToUpper(command[0])
		if name == "EXEC" && len(want.Items) > 0 && len(got.Items) == len(want.Items) {
			for i, queued := range w.queued {
				w.compare(queued, got.Items[i], want.Items[i])
			}
		} else {
			w.compare(command, got, want)
		}
		switch {
		case want.Raw[0] == '+' && want.Text == "QUEUED":
			w.queued = append(w.queued, command)
		case name == "MULTI" && want.Err() == nil:
			w.inMulti = true
		case name == "EXEC", name == "DISCARD" && want.Err() == nil:
			w.inMulti, w.queued = false, nil
		}
	}
}

func (w *twin) compare(command []string, got, want reply) {
	if !agree(command, got, want) {
		from := 0
		for from < min(len(got.Raw), len(want.Raw)) && got.Raw[from] == want.Raw[from] {
			from++
		}
		from = max(0, from-60)
		w.t.Fatalf("%q, from byte %d of the reply\n ours: %.200q\nRedis: %.200q", command, from, got.Raw[from:], want.Raw[from:])
	}
}

// agree compares two replies, less what chance, the clock or a table's layout
// decides.
func agree(command []string, got, want reply) bool {
	if got.Raw[0] != want.Raw[0] || want.Err() != nil || want.Raw[0] == '+' || want.Null || got.Null {
		return same(got, want)
	}
	command = relayed(command)
	switch name := strings.ToUpper(command[0]); name {
	case "KEYS", "SMEMBERS", "HKEYS", "HVALS":
		return same(sorted(got, 1), sorted(want, 1))
	case "HGETALL":
		return same(sorted(got, 2), sorted(want, 2))
	case "SCAN", "SSCAN", "HSCAN", "ZSCAN":
		return sameScan(name, command, got, want)
	case "OBJECT": // An encoding in Redis depends on the value's past.
		return sameShape(got, want)
	case "RANDOMKEY", "ZRANDMEMBER", "HRANDFIELD":
		return sameShape(got, want)
	case "TTL", "EXPIRETIME":
		return near(got, want, 40)
	case "PTTL", "PEXPIRETIME":
		return near(got, want, 40_000)
	}
	return same(got, want)
}

func same(got, want reply) bool {
	if got.Items == nil || want.Items == nil {
		return got.Raw == want.Raw || got.Raw[0] == want.Raw[0] && sameFloat(got.Text, want.Text)
	}
	return got.Raw[0] == want.Raw[0] && slices.EqualFunc(got.Items, want.Items, same)
}

// sameFloat allows Redis other last digits in a score that needs them all.
func sameFloat(got, want string) bool {
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return errA == nil && errB == nil && a == b && len(got) > 15 && len(want) > 15 &&
		strings.Contains(got, ".") && got[:12] == want[:12]
}

// sorted orders an array in groups of the given size, each by its first item.
func sorted(r reply, group int) reply {
	groups := slices.Collect(slices.Chunk(r.Items, group))
	slices.SortFunc(groups, func(a, b []reply) int { return strings.Compare(a[0].Text, b[0].Text) })
	r.Items = slices.Concat(groups...)
	return r
}

func sameShape(got, want reply) bool {
	return got.Raw[0] == want.Raw[0] && slices.EqualFunc(got.Items, want.Items, sameShape)
}

func near(got, want reply, slack int64) bool {
	a, _ := strconv.ParseInt(got.Text, 10, 64)
	b, _ := strconv.ParseInt(want.Text, 10, 64)
	return a == b || min(a, b) > 0 && max(a, b)-min(a, b) <= slack
}

// sameScan compares the items only where one call made both whole walks.
func sameScan(name string, command []string, got, want reply) bool {
	if len(got.Items) != 2 {
		return false
	}
	cursor, group := command[1], 1
	if name != "SCAN" {
		cursor = command[2]
	}
	noValues := slices.ContainsFunc(command, func(word string) bool { return strings.EqualFold(word, "NOVALUES") })
	if name == "ZSCAN" || name == "HSCAN" && !noValues {
		group = 2
	}
	if cursor != "0" || got.Items[0].Text != "0" || want.Items[0].Text != "0" {
		return got.Items[0].Raw[0] == '$' && got.Items[1].Raw[0] == '*'
	}
	return same(sorted(got.Items[1], group), sorted(want.Items[1], group))
}
