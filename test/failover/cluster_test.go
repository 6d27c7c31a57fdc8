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

type cluster struct {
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

// plan returns a cluster of three that has yet to start.
func (p program) plan(t *testing.T) *cluster {
	cl := &cluster{T: t, program: p, secret: filepath.Join(t.TempDir(), "secret")}
	must(t, os.WriteFile(cl.secret, []byte("a secret of some length\r\n"), 0o600))
	for _, name := range []string{"a", "b", "c"} {
		cl.add(name)
	}
	return cl
}

func (cl *cluster) add(name string) *node {
	n := &node{name: name, address: clustertest.FreeAddress(cl), clients: clustertest.FreeAddress(cl), dir: filepath.Join(cl.TempDir(), name)}
	n.redis = redis.NewClient(&redis.Options{Addr: n.clients, MaxRetries: -1, DialerRetries: 1})
	cl.Cleanup(func() { must(cl, n.redis.Close()) })
	cl.nodes = append(cl.nodes, n)
	return n
}

func (cl *cluster) launch(n *node) {
	var list []string
	for _, n := range cl.nodes {
		list = append(list, n.name+"="+n.address)
	}
	n.Process = casetest.Serve(cl.T, string(cl.program),
		"--node", n.name, "--cluster", strings.Join(list, ","), "--cluster-secret-file", cl.secret, "--listen", n.clients, "--dir", n.dir)
	cl.Cleanup(func() {
		if cl.Failed() {
			cl.Logf("the last log of %s:\n%s", n.name, n.Log())
		}
	})
}

func (cl *cluster) start() *cluster {
	for _, n := range cl.nodes {
		cl.launch(n)
	}
	cl.awaitCaughtUp()
	return cl
}

func (cl *cluster) clientAddresses() (addresses []string) {
	for _, n := range cl.nodes {
		addresses = append(addresses, n.clients)
	}
	return addresses
}

func (n *node) says(ctx context.Context, fact string) bool {
	return strings.Contains(n.redis.Info(ctx, "replication", "persistence").Val(), "\n"+fact+"\r")
}

func (cl *cluster) leader() (leader *node) {
	cl.Helper()
	clustertest.Eventually(cl, func() error {
		for _, leader = range cl.nodes {
			if leader.says(cl.Context(), "role:master") {
				return nil
			}
		}
		return errors.New("no node leads")
	})
	return leader
}

// awaitCaughtUp waits until every node has caught up and votes.
func (cl *cluster) awaitCaughtUp() {
	cl.Helper()
	clustertest.Eventually(cl, func() error {
		for _, n := range cl.nodes {
			if !n.says(cl.Context(), "voter:1") || !n.says(cl.Context(), "loading:0") {
				return fmt.Errorf("%s has not caught up", n.name)
			}
		}
		return nil
	})
}

// await waits until a node gives the wanted reply.
func (cl *cluster) await(n *node, want string, command ...any) {
	cl.Helper()
	clustertest.Eventually(cl, func() error {
		if got, err := n.redis.Do(cl.Context(), command...).Result(); err != nil || fmt.Sprint(got) != want {
			return fmt.Errorf("%v on %s: got %v (%w), want %s", command, n.name, got, err, want)
		}
		return nil
	})
}

// sentinelClient returns a stock Sentinel client of the cluster.
func (cl *cluster) sentinelClient() *redis.Client {
	client := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "tiebreak", SentinelAddrs: cl.clientAddresses()})
	cl.Cleanup(func() { _ = client.Close() }) // A ring may have closed it.
	return client
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
