package failover

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

// A program is the path of the built tiebreak.
type program string

func TestProgram(t *testing.T) {
	p := program(casetest.Build(t))
	for name, test := range map[string]func(*testing.T){
		"killed leaders": p.killedLeaders,
		"paused leader":  p.pausedLeader,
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

type group struct {
	*testing.T
	program program
	secret  string // a file
	nodes   []*node
}

// A node keeps its addresses and its directory across restarts.
type node struct {
	*casetest.Process
	name, address, clients, dir string
	redis                       *redis.Client
}

// plan returns a group of three that has yet to start.
func (p program) plan(t *testing.T) *group {
	g := &group{T: t, program: p, secret: filepath.Join(t.TempDir(), "secret")}
	must(t, os.WriteFile(g.secret, []byte("a secret of some length\r\n"), 0o600))
	for _, name := range []string{"a", "b", "c"} {
		g.add(name)
	}
	return g
}

func (g *group) add(name string) *node {
	n := &node{name: name, address: clustertest.FreeAddress(g), clients: clustertest.FreeAddress(g), dir: filepath.Join(g.TempDir(), name)}
	n.redis = redis.NewClient(&redis.Options{Addr: n.clients, MaxRetries: -1, DialerRetries: 1})
	g.Cleanup(func() { must(g, n.redis.Close()) })
	g.nodes = append(g.nodes, n)
	return n
}

func (g *group) launch(n *node) {
	var list []string
	for _, n := range g.nodes {
		list = append(list, n.name+"="+n.address)
	}
	n.Process = casetest.Serve(g.T, string(g.program),
		"--node", n.name, "--cluster", strings.Join(list, ","), "--cluster-secret-file", g.secret, "--listen", n.clients, "--dir", n.dir)
	g.Cleanup(func() {
		if g.Failed() {
			g.Logf("the last log of %s:\n%s", n.name, n.Log())
		}
	})
}

func (g *group) start() *group {
	for _, n := range g.nodes {
		g.launch(n)
	}
	g.settle()
	return g
}

func (g *group) clientAddresses() (addresses []string) {
	for _, n := range g.nodes {
		addresses = append(addresses, n.clients)
	}
	return addresses
}

func (n *node) says(ctx context.Context, fact string) bool {
	return strings.Contains(n.redis.Info(ctx, "replication", "persistence").Val(), "\n"+fact+"\r")
}

func (g *group) leader() (leader *node) {
	g.Helper()
	clustertest.Eventually(g, func() error {
		for _, leader = range g.nodes {
			if leader.says(g.Context(), "role:master") {
				return nil
			}
		}
		return errors.New("no node leads")
	})
	return leader
}

// settle waits until every node has caught up and votes.
func (g *group) settle() {
	g.Helper()
	clustertest.Eventually(g, func() error {
		for _, n := range g.nodes {
			if !n.says(g.Context(), "voter:1") || !n.says(g.Context(), "loading:0") {
				return fmt.Errorf("%s has not caught up", n.name)
			}
		}
		return nil
	})
}

// await waits until a node gives the wanted reply.
func (g *group) await(n *node, want string, command ...any) {
	g.Helper()
	clustertest.Eventually(g, func() error {
		if got, err := n.redis.Do(g.Context(), command...).Result(); err != nil || fmt.Sprint(got) != want {
			return fmt.Errorf("%v on %s: got %v (%w), want %s", command, n.name, got, err, want)
		}
		return nil
	})
}

// sentinelClient returns a stock Sentinel client of the group.
func (g *group) sentinelClient() *redis.Client {
	client := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "tiebreak", SentinelAddrs: g.clientAddresses()})
	g.Cleanup(func() { _ = client.Close() }) // A ring may have closed it.
	return client
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
