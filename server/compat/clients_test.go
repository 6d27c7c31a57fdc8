package compat_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A target is a server at which Redis's programs can be run.
type target struct {
	session
	host, port string
}

func newTarget(t *testing.T) target {
	s := servertest.Start(t, server.Options{})
	host, port, _ := net.SplitHostPort(s.Addr)
	return target{session{s.Dial(), t}, host, port}
}

// run runs a program, which must succeed and warn of nothing.
func (g target) run(program, input string, args ...string) string {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, redistest.Program(g.t, program), append([]string{"-h", g.host, "-p", g.port}, args...)...)
	var warnings bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &warnings
	out, err := cmd.Output()
	if err != nil || warnings.Len() > 0 {
		g.t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &warnings)
	}
	return string(out)
}

func TestRedisCLIPipesAndScans(t *testing.T) {
	g := newTarget(t)
	var input strings.Builder
	for i := range 500 {
		fmt.Fprintf(&input, "ZADD lb %d m%d\r\n", i, i)
		input.WriteString(servertest.Encode("HSET", fmt.Sprint("user:", i), "name", "two words"))
	}
	if out := g.run("redis-cli", input.String(), "--pipe"); !strings.Contains(out, "errors: 0, replies: 1000") {
		t.Errorf("--pipe printed %q", out)
	}
	g.expect("ZCARD lb", "500")
	if keys := strings.Fields(g.run("redis-cli", "", "--scan", "--pattern", "user:4*")); len(keys) != 111 {
		t.Errorf("--scan found %d keys: %q", len(keys), keys)
	}
}

func TestRedisCLIInRESP3(t *testing.T) {
	input := "ZINCRBY lb 1.5 ann\nHSET user name Ann\nHGETALL user\nLB.CREATE arena BY score DESC\nLB.WRITE arena ann SET score 7\nLB.RANK arena ann\n"
	const want = `(double) 1.5
(integer) 1
1# "name" => "Ann"
OK
(integer) 1
1) (integer) 1
2) "ann"
3) "7"
`
	if got := newTarget(t).run("redis-cli", input, "-3", "--no-raw"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestRedisCLIHintsBoardCommands(t *testing.T) {
	g := newTarget(t)
	for typed, want := range map[string]string{
		"lb.top ":          "key count [OFFSET n]",
		"LB.AROUND arena ": "member count",
		"lb.write arena ":  "member ",
		"zrevrank lb ann ": "[WITHSCORE]",
		"lb.create arena ": "BY term",
	} {
		if hint := g.run("redis-cli", "", "--test_hint", typed); !strings.HasPrefix(hint, want) {
			t.Errorf("after %q the hint is %q, want it to start with %q", typed, hint, want)
		}
	}
}

func TestRedisBenchmark(t *testing.T) {
	g := newTarget(t)
	const small = "--csv -n 640 -c 4 -P 16 "
	out := g.run("redis-benchmark", "", strings.Fields(small+"-r 50 -t ping,set,get,incr,sadd,hset,zadd,zpopmin,mset")...)
	if lines := strings.Count(out, "\n"); lines != 11 {
		t.Errorf("want a header and ten results, got\n%s", out)
	}
	g.do("LB.CREATE arena BY score DESC")
	g.run("redis-benchmark", "", strings.Fields(small+"LB.WRITE arena ann ADD score 1")...)
	// The program may send a last pipeline whose replies it does not wait for.
	if score := g.do("ZCOUNT arena 640 704").Text; score != "1" {
		t.Errorf("after 640 increments the score is %s", g.do("ZSCORE arena ann").Text)
	}
}
