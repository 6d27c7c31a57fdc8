package test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A runner is a row of the large board, as the test tracks it.
type runner struct {
	name           string
	score, time    int
	reached, ended int // its last write; its position in the period before
}

// TestLargeBoard goes where the model is too slow to: the index has several
// levels, and pipelines are prefetched.
func TestLargeBoard(t *testing.T) {
	_, c := startWithoutBackground(t)
	mustDo(t, c, "LB.CREATE b BY score DESC CARRY BY time ASC RANKS SHARED 1 PERIOD day PERIOD all")
	random, runners, writes := rand.New(rand.NewPCG(1, 2)), make([]runner, 20_000), 0
	var lines []string
	for i := range runners {
		r := &runners[i]
		writes++
		*r = runner{name: fmt.Sprint("m", i), score: random.IntN(50), time: random.IntN(20), reached: writes}
		lines = append(lines, fmt.Sprint("LB.WRITE b ", r.name, " SET score ", r.score, " SET time ", r.time))
	}
	mustDo(t, c, lines...)

	for day := 2; day <= 3; day++ {
		lines = nil
		for i := range len(runners) {
			r, gain := &runners[random.IntN(len(runners))], 1+random.IntN(3)
			writes++
			r.score, r.reached = r.score+gain, writes
			if i%2 == 0 {
				lines = append(lines, fmt.Sprint("ZINCRBY b ", gain, " ", r.name))
			} else {
				lines = append(lines, fmt.Sprint("LB.WRITE b ", r.name, " ADD score ", gain))
			}
		}
		mustDo(t, c, lines...)
		expectOrder(t, c, "day", runners)

		mustDo(t, c, fmt.Sprintf("LB.CLOCK 1970-01-%02dT00:00:00Z", day))
		lines = nil
		for range 300 {
			i := random.IntN(len(runners))
			lines, runners = append(lines, "LB.ERASE "+runners[i].name), slices.Delete(runners, i, i+1)
		}
		mustDo(t, c, lines...)
		expectOrder(t, c, "day:-1", runners)
		for i := range runners {
			runners[i].score, runners[i].ended = 0, i
		}
	}
}

// expectOrder sorts the runners, and reads them both in order and by name.
func expectOrder(t *testing.T, c *casetest.Client, period string, runners []runner) {
	t.Helper()
	slices.SortFunc(runners, func(a, b runner) int {
		return cmp.Or(b.score-a.score, a.ended-b.ended, a.time-b.time, a.reached-b.reached)
	})
	listed := mustDo(t, c, "LB.TOP b -1 PERIOD "+period).Items
	if len(listed) != len(runners) {
		t.Fatalf("%s has %d rows, want %d", period, len(listed), len(runners))
	}
	var reads [][]string
	for _, r := range runners {
		reads = append(reads, []string{"LB.RANK", "b", r.name, "PERIOD", period})
	}
	named, rank := c.Pipeline(reads...), 1
	for i, r := range runners {
		if r.score != runners[rank-1].score {
			rank = i + 1
		}
		want := casetest.Array(casetest.Int(rank), casetest.String(r.name), casetest.String(fmt.Sprint(r.score)), casetest.String(fmt.Sprint(r.time)))
		if !listed[i].Matches(want) || !named[i].Matches(want) {
			t.Fatalf("%s, position %d: listed as %v and named as %v, want %v", period, i, listed[i], named[i], want)
		}
	}
}
