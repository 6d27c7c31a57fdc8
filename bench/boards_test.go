package bench

import (
	"strconv"
	"strings"
	"testing"
)

// threePeriods is a board of one term in day, week and all time, and the three
// sorted sets that do its job in Redis.
type threePeriods struct{ ranking }

var periodKinds = []string{"day", "week", "all"}

// start returns Tiebreak and Redis, each with every member in each period.
func (p threePeriods) start(b *testing.B) (ours, redis *server) {
	ours, redis = startWithClock(b, serverCore), startPeer(b, "redis", serverCore)
	ours.do(b, strings.Fields("LB.CREATE board BY score DESC PERIOD day PERIOD week PERIOD all")...)
	p.feed(b, ours, redis, func(i int) int { return i })
	return ours, redis
}

// feed makes as many writes as there are members, and checks that the servers agree.
func (p threePeriods) feed(b *testing.B, ours, redis *server, member func(i int) int) {
	ours.feed(b, p.size, p.ourWrites(member))
	redis.feed(b, len(periodKinds)*p.size, p.theirWrites(member))
	for _, kind := range periodKinds {
		ours.expectRows(b, p.size, "board", "PERIOD", kind)
		redis.expect(b, strconv.Itoa(p.size), "ZCARD", kind)
		name := p.name(member(0))
		if got, want := ours.do(b, "LB.RANK", "board", name, "PERIOD", kind).Items[2].Text, redis.do(b, "ZSCORE", kind, name).Text; got != want {
			b.Fatalf("%s has %s in the period %s, and %s in Redis", name, got, kind, want)
		}
	}
}

// points are few enough that totals stay below the number of members, as scores do elsewhere.
func (p threePeriods) points(i int) string { return strconv.Itoa(1 + p.terms(i)[0]/10) }

func (p threePeriods) ourWrites(member func(i int) int) script {
	return func(i int) []string {
		return []string{"LB.WRITE", "board", p.name(member(i)), "ADD", "score", p.points(i)}
	}
}

func (p threePeriods) theirWrites(member func(i int) int) script {
	n := len(periodKinds)
	return func(i int) []string {
		return []string{"ZINCRBY", periodKinds[i%n], p.points(i / n), p.name(member(i / n))}
	}
}

func (p threePeriods) anyMember(i int) int { return pick(-i, p.size) }

// BenchmarkThreePeriods compares processor time for one write to three periods
// with that for three ZINCRBY.
func BenchmarkThreePeriods(b *testing.B) {
	p := threePeriods{sortedSet(*members)}
	ours, redis := p.start(b)
	pinSelf(b)
	one := p.theirWrites(p.anyMember).contender(b, redis)
	three := contender{one.name, func() float64 { return float64(len(periodKinds)) * one.cost() }}
	compare(b, "ns/op", p.ourWrites(p.anyMember).contender(b, ours), three)
}

// BenchmarkMemoryOfThreePeriods compares resident sizes, with UUIDs for members.
func BenchmarkMemoryOfThreePeriods(b *testing.B) {
	p := threePeriods{sortedSet(*members)}
	p.uuids = true
	ours, redis := p.start(b)
	p.feed(b, ours, redis, p.anyMember)
	settle()
	reportMemory(b, p.size, "B/member", ours, redis)
}

// BenchmarkMemoryOfClosedPeriods has the same UUIDs write on one day after another.
// It reports what each further day adds, beside one sorted set of them in Redis.
func BenchmarkMemoryOfClosedPeriods(b *testing.B) {
	const furtherDays = 3
	set := sortedSet(*members)
	set.uuids = true
	ours, redis := startWithClock(b, serverCore), startPeer(b, "redis", serverCore)
	set.churn(b, redis)
	ours.do(b, "LB.CREATE", set.key, "BY", "score", "DESC", "PERIOD", "day")
	days := 0
	heldAfter := func(more int) float64 {
		for range more {
			ours.feed(b, set.size, set.add)
			ours.feed(b, set.size, set.update)
			days++
			ours.do(b, setClock(days)...)
			ours.expectRows(b, set.size, set.key, "PERIOD", "day:-1")
		}
		settle()
		return ours.held(b, resident)
	}
	first := heldAfter(1)
	each := (heldAfter(furtherDays) - first) / furtherDays
	figures{tiebreak: each / float64(set.size), redis.name: redis.held(b, resident) / float64(set.size)}.report(b, "B/member")
}

// BenchmarkMemoryOfSmallBoards has boards of ten rows and two terms, beside sorted
// sets of ten.
func BenchmarkMemoryOfSmallBoards(b *testing.B) {
	all, keys := sortedSet(*members), *members/10
	ours, redis := startTiebreak(b, serverCore, "--memory-only"), startPeer(b, "redis", serverCore)
	key := func(i int) string { return "key:" + strconv.Itoa(i) }
	ours.feed(b, keys, func(i int) []string { return []string{"LB.CREATE", key(i), "BY", "score", "DESC", "BY", "time", "ASC"} })

	// Each member is written, and then updated once.
	write := func(i int) (k, name, score, time string) {
		member, terms := i%(10*keys), all.terms(i)
		return key(member / 10), all.name(member), strconv.Itoa(terms[0]), strconv.Itoa(terms[1])
	}
	ours.feed(b, 20*keys, func(i int) []string {
		k, name, score, time := write(i)
		return []string{"LB.WRITE", k, name, "SET", "score", score, "SET", "time", time}
	})
	redis.feed(b, 20*keys, func(i int) []string {
		k, name, score, _ := write(i)
		return []string{"ZADD", k, score, name}
	})
	for _, s := range []*server{ours, redis} {
		s.expect(b, strconv.Itoa(keys), "DBSIZE")
		s.expect(b, "10", "ZCARD", key(0))
	}
	settle()
	reportMemory(b, keys, "B/board", ours, redis)
	usage, err := strconv.ParseFloat(ours.do(b, "MEMORY", "USAGE", key(0)).JSON(), 64)
	must(b, err)
	b.ReportMetric(usage, "usage-B/board")
}
