package zset

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeysNeverContradictTheOrder(t *testing.T) {
	scores := []float64{math.Inf(-1), math.Inf(1)}
	for _, size := range []float64{0, 1, 2, 3, 1 << 20, wholeLimit / 2, wholeLimit - 1, wholeLimit, 1 << 53} {
		for _, score := range []float64{size, -size} {
			scores = append(scores, score, score+0.5, math.Nextafter(score, math.Inf(1)), math.Nextafter(score, math.Inf(-1)))
		}
	}
	type entry struct {
		score float64
		name  []byte
	}
	const alphabet = "09:/u\x00\xff"
	var entries []entry
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		name := []byte("u:")[:random.IntN(3)]
		letters := alphabet[:2+random.IntN(len(alphabet)-1)]
		for range random.IntN(12) {
			name = append(name, letters[random.IntN(len(letters))])
		}
		entries = append(entries, entry{scores[random.IntN(len(scores))], name})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.score, b.score), bytes.Compare(a.name, b.name)) })
	x := indexed{prefix: []byte("u:")}
	for i, b := range entries[1:] {
		if a := entries[i]; x.key(a.name, a.score) > x.key(b.name, b.score) {
			t.Fatalf("%q at %v has a greater key than %q at %v", a.name, a.score, b.name, b.score)
		}
	}
}

func TestTiedMembersOfUsualShapesHaveDistinctKeys(t *testing.T) {
	const members = 2000
	for _, shape := range []string{"%d", "player:%d", "game:7/user-%012d", "%08x-0000-4000-a000-000000000000"} {
		s, keys := New(), map[uint64]bool{}
		for i := range members {
			s.Put(fmt.Appendf(nil, shape, i*7919), 0)
		}
		for id := range s.large.rows.IDs {
			keys[s.large.Key(id)] = true
		}
		if len(keys) < members*9/10 {
			t.Errorf("%d names like %q have %d keys", members, shape, len(keys))
		}
	}
}
