package test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/internal/wire"
	"github.com/tiebreakdb/tiebreak/server"
)

// delayedBuilds has all building done off the lock, and some of it late.
func delayedBuilds() state.BuildPolicy {
	return state.BuildPolicy{Rows: 1, Before: func() {
		if rand.IntN(3) == 0 {
			time.Sleep(rand.N(time.Millisecond))
		}
	}}
}

// A leader is a DB whose log is kept in memory, with a snapshot now and then.
type leader struct {
	db        *core.DB
	now       atomic.Int64
	mu        sync.Mutex
	records   [][]byte
	snapshots map[int]*core.Snapshot // by the number of records that they hold
}

func startLeader(t *testing.T, builds state.BuildPolicy) (l *leader, addr string) {
	l = &leader{snapshots: map[int]*core.Snapshot{}}
	l.now.Store(1)
	l.db = core.New(core.Options{Clock: func() time.Time { return time.UnixMilli(l.now.Load()) }, Builds: builds})
	check(t, l.db.RaiseLevel())
	l.db.Start(l)
	t.Cleanup(func() {
		check(t, l.db.Close())
		for _, snapshot := range l.snapshots {
			snapshot.Release()
		}
	})
	return l, servertest.Serve(t, (*engine.DB)(l.db), server.Options{}).Addr
}

func (l *leader) Commit(_ context.Context, b *core.Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.records = append(l.records, b.AppendRecord(nil))
	l.db.Apply(b)
	if len(l.records)%50 == 1 {
		l.snapshots[len(l.records)] = l.db.Snapshot()
	}
	return nil
}

func (*leader) Confirm(context.Context) error { return nil }
func (*leader) Writable() error               { return nil }
func (*leader) Close() error                  { return nil }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// heavyPipeline returns a few commands on a few keys, most of which build or meet a build.
func heavyPipeline(g *generator) (lines []string) {
	key := func() string { return pick(g, "a", "b", "c", "d", "e", "f") }
	for range 1 + g.IntN(4) {
		add := fmt.Sprint("ZADD ", key(), " ", g.IntN(9), " m", g.IntN(9), " ", pick(g, "1", "2", "3", "0.5"), " m", g.IntN(9))
		lines = append(lines, pick(g, add, add, add, add,
			fmt.Sprint(pick(g, "ZUNIONSTORE ", "ZINTERSTORE ", "ZDIFFSTORE "), key(), " 2 ", key(), " ", key()),
			fmt.Sprint("ZRANGESTORE ", key(), " ", key(), " 1 -1"),
			"COPY "+key()+" "+key()+g.maybe(30, "DB 1")+g.maybe(70, "REPLACE"),
			"LB.CREATE "+key()+" BY score DESC CARRY PERIOD day RETAIN 2 ADOPT",
			"LB.ALTER "+key()+" BY score "+pick(g, "ASC", "DESC")+" CARRY PERIOD day RETAIN 2 FORCE"+g.maybe(50, "PERIOD week")+
				g.maybe(30, "LET huge 4000000000000000000*score"), // which refuses most boards only once it is being built
			pick(g, "ZREMRANGEBYRANK "+key()+" 0 1", "ZPOPMAX "+key()+" 2", "ZMPOP 2 "+key()+" "+key()+" MIN COUNT 3"),
			pick(g, "DEL "+key(), "RENAME "+key()+" "+key(), "EXPIRE "+key()+" "+pick(g, "3600", "90000"), "LB.ERASE m3", "SADD "+key()+" m1"),
			pick(g, "ZRANGE "+key()+" 0 -1 WITHSCORES", "TYPE "+key(), "PTTL "+key(), "EXISTS a b c", "LB.TOP "+key()+" 9 PERIOD day:-1"),
			pick(g, "WATCH "+key(), "WATCH "+key(), "LB.TEMPLATE DEL "+key(),
				"LB.TEMPLATE SET "+key()+" BY score DESC "+pick(g, "ZSET", "ZSET", "PERIOD day", "TIES LAST")+g.maybe(50, "ADOPT")),
		))
	}
	if g.chance(20) {
		lines = append(append([]string{"MULTI"}, lines...), "EXEC")
	}
	return lines
}

// passTime at times moves the clock on by some hours.
func passTime(g *generator, leaders ...*leader) {
	if g.chance(10) {
		hours := int64(g.IntN(20))
		for _, l := range leaders {
			l.now.Add(hours * time.Hour.Milliseconds())
		}
	}
}

func TestBuildsReplyAsWorkInPlaceDoes(t *testing.T) {
	delayed, delayedAddr := startLeader(t, delayedBuilds())
	plain, plainAddr := startLeader(t, state.BuildPolicy{})
	ours, theirs := casetest.Dial(t, delayedAddr), casetest.Dial(t, plainAddr)
	g := &generator{Rand: rand.New(rand.NewPCG(1, 0))}
	for range 1000 {
		passTime(g, delayed, plain)
		lines := heavyPipeline(g)
		got, want := ours.Pipeline(split(lines)...), theirs.Pipeline(split(lines)...)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\n got %v\nwant %v", strings.Join(lines, "\n"), got, want)
		}
	}
}

// Several clients meet each other's builds, and snapshots are taken in the middle
// of them. A replay builds in place, and a follower with delays of its own.
func TestDataDoesNotDependOnWhenBuildsEnd(t *testing.T) {
	l, addr := startLeader(t, delayedBuilds())
	var clients sync.WaitGroup
	for seed := range uint64(4) {
		c, g := casetest.Dial(t, addr), &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		clients.Go(func() {
			for range 300 {
				passTime(g, l)
				c.Pipeline(split(heavyPipeline(g))...)
			}
		})
	}
	clients.Wait()
	check(t, l.db.Close())

	replay, follower := core.New(core.Options{}), core.New(core.Options{Clock: epoch, Builds: delayedBuilds()})
	follower.Start(nil)
	defer func() { check(t, follower.Close()) }()
	for i, record := range l.records {
		for _, db := range []*core.DB{replay, follower} {
			batch, err := core.DecodeRecord(record)
			check(t, err)
			db.Apply(batch)
		}
		if snapshot := l.snapshots[i+1]; snapshot != nil {
			want := contents(t, replay.Snapshot())
			for name, got := range map[string]*core.Snapshot{"leader": snapshot, "follower": follower.Snapshot()} {
				if got := contents(t, got); !reflect.DeepEqual(got, want) {
					t.Fatalf("after %d records, the %s has\n%q\nand a replay has\n%q", i+1, name, got, want)
				}
			}
		}
	}
	if sum := l.db.Checksum(); sum != replay.Checksum() || sum != follower.Checksum() {
		t.Error("the operations had different outcomes")
	}
}

// contents saves and releases a snapshot, and returns what it holds by key.
func contents(t *testing.T, snapshot *core.Snapshot) map[string]string {
	defer snapshot.Release()
	var saved bytes.Buffer
	check(t, snapshot.Save(&saved))
	loaded, err := state.Load(&saved)
	check(t, err)
	all := map[string]string{}
	for i := range 2 {
		space := loaded.Space(i)
		space.Scan(0, space.Len(), func(key state.Key) {
			var value bytes.Buffer
			e := wire.NewEncoder(&value)
			key.Value().Save(e)
			check(t, e.Flush())
			all[fmt.Sprintf("%d %s", i, key.Name())] = fmt.Sprint(key.Expiry(), " ", value.String())
		})
	}
	return all
}
