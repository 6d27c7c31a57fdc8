package failover

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// A program is the path of the built tiebreak.
type program string

func TestProgram(t *testing.T) {
	p := program(casetest.Build(t))
	for name, test := range map[string]func(*testing.T){
		"killed leaders": p.killedLeaders,
		"paused leader":  p.pausedLeader,
		"differing node": p.differingNode,
		"scripts":        p.scripts,
		"redis-py":       p.redisPy,
		"ring":           p.ring,
		"operator":       p.operator,
		"flags":          p.flags,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// run runs the program to its end, and returns all that it printed.
func (p program) run(t *testing.T, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, string(p), args...).CombinedOutput()
	return string(out), err
}

// expect runs the program, which must succeed or fail as told, and print want.
func (p program) expect(t *testing.T, succeeds bool, want string, args ...string) {
	t.Helper()
	if out, err := p.run(t, args...); succeeds != (err == nil) || !strings.Contains(out, want) {
		t.Errorf("%q: got %q (%v), want %q", args, out, err, want)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
