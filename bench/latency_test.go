package bench

import (
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// The servers here are not pinned: work in the background, Redis's forked child
// included, may use another core, as it would in production.

// A probe is a client that sends one pipeline after another, and notes how long
// each took. No moment lies between two of them, so it misses no pause.
type probe struct {
	sender
	commands script
	depth    int
	sent     int
}

func newProbe(b *testing.B, s *server, depth int, commands script) *probe {
	// This process's own collections would look like the server's pauses.
	percent := debug.SetGCPercent(2000)
	b.Cleanup(func() { debug.SetGCPercent(percent) })
	return &probe{sender: sender{Client: servertest.Dial(b, s.addr)}, commands: commands, depth: depth}
}

// until returns the milliseconds that each pipeline took.
func (p *probe) until(b *testing.B, done func() bool) (waits []float64) {
	for last, over := time.Now(), false; !over; {
		p.send(b, p.commands, p.sent, p.sent+p.depth)
		p.receive(b)
		p.sent += p.depth
		over = done()
		now := time.Now()
		waits, last = append(waits, milliseconds(now.Sub(last))), now
	}
	return waits
}

func after(d time.Duration) func() bool {
	end := time.Now().Add(d)
	return func() bool { return time.Now().After(end) }
}

// pause returns the longest that another client's write waits, in milliseconds,
// while the server runs a command on so many rows and tidies up after it.
func (s *server) pause(b *testing.B, rows int, command ...string) float64 {
	bystander := newProbe(b, s, 1, func(i int) []string { return []string{"ZADD", "other", strconv.Itoa(i), "member"} })
	c := servertest.Dial(b, s.addr)
	s.awaitIdle(b)
	c.Send(command...)
	waits := bystander.until(b, after(time.Second+time.Duration(rows)*400*time.Nanosecond))
	must(b, c.Read().Err())
	return slices.Max(waits)
}

// BenchmarkLargeLatency has a client write pipelines to our board and to Redis's
// sorted set, while they grow from nothing and while a snapshot is taken.
func BenchmarkLargeLatency(b *testing.B) {
	set := sortedSet(largeSize(b) / pipeline * pipeline)
	data := map[string]ranking{tiebreak: set.board(""), "redis": set}
	redis := startPeer(b, "redis", anyCore)
	grown := false

	b.Run("Growth", func(b *testing.B) {
		tail, worst := figures{}, figures{}
		for _, s := range []*server{startTiebreak(b, anyCore, "--memory-only"), redis} {
			r := data[s.name]
			r.create(b, s)
			p := newProbe(b, s, pipeline, r.add)
			waits := p.until(b, func() bool { return p.sent == r.size })
			tail[s.name], worst[s.name] = quantile(waits, 0.999), slices.Max(waits)
			r.check(b, s)
		}
		tail.note(b, "p99.9-ms")
		worst.note(b, "worst-ms")
		grown = true
	})

	// Redis keeps no log here, which favours it; we cannot save without one.
	b.Run("Snapshot", func(b *testing.B) {
		ours := startTiebreak(b, anyCore, "--dir", b.TempDir(), "--sync", "everysec")
		data[tiebreak].fill(b, ours)
		if !grown {
			set.fill(b, redis)
		}
		probes := map[*server]*probe{}
		for _, s := range []*server{ours, redis} {
			probes[s] = newProbe(b, s, pipeline, data[s.name].update)
		}
		single, start, tail, worst := samples{}, samples{}, samples{}, samples{}
		for range *rounds {
			for _, s := range []*server{ours, redis} {
				p := probes[s]
				p.depth = 1
				first, _ := p.duringSnapshot(b, s)
				single.add(s.name, slices.Max(first))
				p.depth = pipeline
				first, rest := p.duringSnapshot(b, s)
				all := slices.Concat(first, rest)
				start.add(s.name, slices.Max(first))
				tail.add(s.name, quantile(all, 0.999))
				worst.add(s.name, slices.Max(all))
			}
		}
		single.medians().note(b, "single-start-ms")
		start.medians().note(b, "start-ms")
		tail.medians().note(b, "p99.9-ms")
		worst.medians().note(b, "worst-ms")
	})
}

// duringSnapshot returns the waits in a snapshot's first moments, and in the rest of it.
func (p *probe) duringSnapshot(b *testing.B, s *server) (first, rest []float64) {
	const moment = 50 * time.Millisecond
	s.awaitSaved(b)
	c := servertest.Dial(b, s.addr)
	c.Send("BGSAVE")
	first = p.until(b, after(moment))
	info, due := "", after(0)
	rest = p.until(b, func() bool {
		if !due() {
			return false
		}
		if info == "" {
			must(b, c.Read().Err())
		}
		info, due = c.Do("INFO", "persistence").Text, after(moment)
		return !saving.MatchString(info)
	})
	if !strings.Contains(info, "rdb_last_bgsave_status:ok") {
		b.Fatalf("%s: the snapshot failed:\n%s", s.name, info)
	}
	return first, rest
}

// BenchmarkLargeRemoval reports how long others wait when a huge key goes,
// beside how long they wait when nothing happens: the machine's own noise.
func BenchmarkLargeRemoval(b *testing.B) {
	set := sortedSet(largeSize(b))
	for _, command := range [][]string{{"DEL", set.key}, {"PEXPIRE", set.key, "10"}, {"FLUSHALL"}} {
		b.Run(command[0], func(b *testing.B) {
			s := startTiebreak(b, anyCore, "--memory-only")
			s.feed(b, set.size, set.add)
			set.checkSize(b, s)
			figures{"idle": s.pause(b, set.size, "PING"), tiebreak: s.pause(b, set.size, command...)}.note(b, "ms")
			s.expect(b, "0", "EXISTS", set.key)
		})
	}
}
