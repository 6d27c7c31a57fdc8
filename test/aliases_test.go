package test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// Where an amended row stands among aliases is not specified, so the model cannot say.
// It must still not depend on whether a restart has lost the names that placed them.
func TestAmendingAmongAliasesDoesNotDependOnRestarts(t *testing.T) {
	for _, members := range []int{30, 400} {
		steady, restarting := startInProcess(t, true), startInProcess(t, true)
		a, b := casetest.Dial(t, steady.Addr()), casetest.Dial(t, restarting.Addr())
		both := func(lines ...string) casetest.Reply {
			t.Helper()
			got, want := b.Pipeline(split(lines)...), a.Pipeline(split(lines)...)
			for i := range lines {
				if !reflect.DeepEqual(got[i], want[i]) || want[i].Type == casetest.ErrorType {
					t.Fatalf("%s\nafter restarts %v\n       without %v", lines[i], got[i], want[i])
				}
			}
			return want[len(want)-1]
		}
		g := &generator{Rand: rand.New(rand.NewPCG(1, 0))}
		edits := func() string {
			return pick(g, " SET land DE", " SET land FR") + g.maybe(80, fmt.Sprint("SET n ", g.IntN(3)))
		}
		var names, lines []string
		for i := range members {
			names = append(names, fmt.Sprint("m", i))
			lines = append(lines, "LB.WRITE b "+names[i]+edits())
		}
		both("LB.CREATE b BY n DESC TIES MEMBER RANKS DENSE 1 GROUP land PERIOD day")
		both(append(lines, "LB.CLOCK 1970-01-02T00:00:00Z")...)

		for round := range 8 {
			lines = nil
			for step := range members / 2 {
				i := g.IntN(members)
				if round > 0 && g.chance(80) {
					lines = append(lines, "LB.AMEND b day:-1 "+names[i]+pick(g, edits(), edits(), edits(), " DELETE", " HIDE", " SHOW"))
					continue
				}
				alias := fmt.Sprint(pick(g, "a", "m", "z"), round, "-", step)
				lines, names[i] = append(lines, "LB.ERASE "+names[i]+" AS "+alias), alias
			}
			both(lines...)
			checkGroupFollowsAll(t, both("LB.TOP b -1 PERIOD day:-1").Items, both("LB.TOP b -1 PERIOD day:-1 WHERE land DE").Items)
			restarting.reopen()
			b = casetest.Dial(t, restarting.Addr())
		}
	}
}

// checkGroupFollowsAll takes rows of a rank, a member, a digit that falls, and a land.
func checkGroupFollowsAll(t *testing.T, all, group []casetest.Reply) {
	t.Helper()
	if !slices.IsSortedFunc(all, func(x, y casetest.Reply) int { return strings.Compare(y.Items[2].Text, x.Items[2].Text) }) {
		t.Fatalf("the rows are out of order: %v", all)
	}
	want := slices.DeleteFunc(all, func(row casetest.Reply) bool { return row.Items[3].Text != "DE" })
	if len(want) == 0 || !slices.EqualFunc(group, want, func(x, y casetest.Reply) bool { return x.Items[1].Text == y.Items[1].Text }) {
		t.Fatalf("the group has %v, want %v", group, want)
	}
}
