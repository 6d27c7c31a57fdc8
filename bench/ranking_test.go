package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A ranking is the data of a benchmark: a sorted set or a board, whose members
// are numbered from 0. It can tell what a server must answer about it.
type ranking struct {
	key     string
	size    int
	prefix  string             // of the names, before their twelve digits
	uuids   bool               // names are UUIDs instead, which redis-benchmark cannot make
	terms   func(i int) [3]int // score, time and count; a sorted set has only the first
	clauses string             // of LB.CREATE; empty for a sorted set
}

// sortedSet has names of 14 bytes, and random scores below its size.
func sortedSet(size int) ranking {
	return ranking{key: "set", size: size, prefix: "m:", terms: func(i int) [3]int {
		return [3]int{pick(3*i, size), pick(3*i+1, size), pick(3*i+2, size)}
	}}
}

// board returns the same members on a board of three terms.
func (r ranking) board(clauses string) ranking {
	r.key, r.clauses = "board", "BY score DESC BY time ASC BY count ASC "+clauses
	return r
}

// pick returns a random number below n, always the same for the same i.
func pick(i, n int) int {
	x := uint64(i+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return int((x ^ x>>32) % uint64(n))
}

func (r ranking) isBoard() bool { return r.clauses != "" }

func (r ranking) name(i int) string {
	if r.uuids {
		const third = 1 << 48
		digits := fmt.Sprintf("%012x%012x%08x", pick(2*i, third), pick(2*i+1, third), i)
		return strings.Join([]string{digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]}, "-")
	}
	return r.prefix + strconv.FormatInt(1e12+int64(i), 10)[1:]
}

func (r ranking) createCommand() []string {
	return append([]string{"LB.CREATE", r.key}, strings.Fields(r.clauses)...)
}

func (r ranking) writeCommand(name, score, time, count string) []string {
	if r.isBoard() {
		return []string{"LB.WRITE", r.key, name, "SET", "score", score, "SET", "time", time, "SET", "count", count}
	}
	return []string{"ZADD", r.key, score, name}
}

func (r ranking) rankCommand(name string) []string {
	if r.isBoard() {
		return []string{"LB.RANK", r.key, name}
	}
	return []string{"ZREVRANK", r.key, name}
}

func (r ranking) topCommand() []string {
	if r.isBoard() {
		return []string{"LB.TOP", r.key, "100"}
	}
	return []string{"ZREVRANGE", r.key, "0", "99", "WITHSCORES"}
}

func (r ranking) write(i int, terms [3]int) []string {
	return r.writeCommand(r.name(i), strconv.Itoa(terms[0]), strconv.Itoa(terms[1]), strconv.Itoa(terms[2]))
}

// add is the script that fills the ranking.
func (r ranking) add(i int) []string { return r.write(i, r.terms(i)) }

// update is a script that gives random members new values.
func (r ranking) update(i int) []string { return r.write(pick(-i, r.size), r.terms(r.size+i)) }

// The loads of redis-benchmark, on members picked at random.

func (r ranking) load(command ...string) load {
	return load{command: command, ops: roundSize(), depth: pipeline, below: r.size, where: loadCore}
}

func (r ranking) updates() load {
	return r.load(r.writeCommand(r.prefix+random, random, random, random)...)
}

func (r ranking) ranks() load { return r.load(r.rankCommand(r.prefix + random)...) }

func (r ranking) scores() load { return r.load("ZSCORE", r.key, r.prefix+random) }

func (r ranking) tops() load {
	l := r.load(r.topCommand()...)
	l.ops /= 20
	return l
}

func (l load) unpipelined() load {
	l.ops, l.depth = l.ops/6, 1
	return l
}

func (r ranking) create(b *testing.B, s *server) {
	if r.isBoard() {
		s.do(b, r.createCommand()...)
	}
}

// fill writes the ranking to each server, and checks it there.
func (r ranking) fill(b *testing.B, servers ...*server) {
	for _, s := range servers {
		r.create(b, s)
		s.feed(b, r.size, r.add)
	}
	r.check(b, servers...)
}

func (r ranking) checkSize(b *testing.B, s *server) {
	s.expect(b, strconv.Itoa(r.size), "ZCARD", r.key)
}

// check compares the top, and some members' ranks and scores, with what one
// pass over all members finds.
func (r ranking) check(b *testing.B, servers ...*server) {
	type row struct {
		member, ahead int
		terms         [3]int
	}
	order := func(x, y row) int {
		if r.isBoard() {
			return cmp.Or(y.terms[0]-x.terms[0], x.terms[1]-y.terms[1], x.terms[2]-y.terms[2], x.member-y.member)
		}
		if x.terms[0] != y.terms[0] {
			return y.terms[0] - x.terms[0]
		}
		return strings.Compare(r.name(y.member), r.name(x.member))
	}
	var top, samples []row
	for _, i := range []int{0, r.size / 3, r.size - 1} {
		samples = append(samples, row{member: i, terms: r.terms(i)})
	}
	for i := range r.size {
		x := row{member: i, terms: r.terms(i)}
		for j, sample := range samples {
			if order(x, sample) < 0 {
				samples[j].ahead++
			}
		}
		if len(top) < 100 || order(x, top[99]) < 0 {
			at, _ := slices.BinarySearchFunc(top, x, order)
			top = slices.Insert(top[:min(len(top), 99)], at, x)
		}
	}

	boardRow := func(x row) string {
		if strings.Contains(r.clauses, "RANKS") {
			x.ahead = 0 // Only boards whose rows are all tied share ranks here.
		}
		return fmt.Sprintf(`[%d,%q,"%d","%d","%d"]`, x.ahead+1, r.name(x.member), x.terms[0], x.terms[1], x.terms[2])
	}
	rank, entry := boardRow, boardRow
	if !r.isBoard() {
		rank = func(x row) string { return strconv.Itoa(x.ahead) }
		entry = func(x row) string { return fmt.Sprintf(`%q,"%d"`, r.name(x.member), x.terms[0]) }
	}
	var entries []string
	for i, x := range top {
		x.ahead = i
		entries = append(entries, entry(x))
	}
	for _, s := range servers {
		r.checkSize(b, s)
		s.expect(b, "["+strings.Join(entries, ",")+"]", r.topCommand()...)
		for _, x := range samples {
			s.expect(b, rank(x), r.rankCommand(r.name(x.member))...)
			s.expect(b, fmt.Sprintf(`"%d"`, x.terms[0]), "ZSCORE", r.key, r.name(x.member))
		}
	}
}

// checkUpdates fails unless each round of updates moves members that exist. A
// write of the score that a member already has costs a server far less.
func (r ranking) checkUpdates(b *testing.B, servers ...*server) {
	sample := []string{"ZMSCORE", r.key}
	for i := range 1000 {
		sample = append(sample, r.name(i))
	}
	updates := r.updates()
	updates.ops = r.size / 10 // which moves about 95 members in 1000
	for _, s := range servers {
		for range 2 {
			before := s.do(b, sample...).Items
			updates.on(b, s)
			moved := 0
			for i, score := range s.do(b, sample...).Items {
				if score.Text != before[i].Text {
					moved++
				}
			}
			if moved < 50 {
				b.Fatalf("%s: %q changed only %d scores in 1000", s.name, updates.command, moved)
			}
		}
		r.checkSize(b, s)
	}
}
