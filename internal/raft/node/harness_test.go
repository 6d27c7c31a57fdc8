package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A testCluster is nodes and their servers in this process, on a network that can be cut.
type testCluster struct {
	*testing.T
	nodes []*testNode
	peers map[string]string

	mu       sync.Mutex
	actual   map[string]string // what each node's address stands for at present
	isolated string            // an address
	severed  []net.Conn
}

type testNode struct {
	*Node
	cluster *testCluster
	name    string
	path    string
	options Options
	serving server.Options
	timing  core.Options
	server  *server.Server
	client  atomic.Value // its address
}

// newCluster returns nodes that have not started. They call no election by
// themselves, so that a busy machine cannot change the leader under a test.
func newCluster(t *testing.T, names ...string) *testCluster {
	t.Parallel()
	cl := &testCluster{T: t, peers: map[string]string{}, actual: map[string]string{}}
	for _, name := range names {
		cl.add(name)
	}
	return cl
}

// formed returns three running nodes, of which a leads.
func formed(t *testing.T) (cl *testCluster, a, b, c *testNode) {
	cl = newCluster(t, "a", "b", "c")
	cl.start()
	return cl, cl.nodes[0], cl.nodes[1], cl.nodes[2]
}

func (cl *testCluster) add(name string) *testNode {
	n := &testNode{cluster: cl, name: name, path: cl.TempDir(), options: Defaults()}
	n.client.Store("")
	address := fmt.Sprint("127.0.0.1:", len(cl.nodes)+1)
	cl.peers[name] = address
	o := &n.options
	o.Name, o.Secret, o.Timeout, o.CommitTimeout = name, "sixteen or more characters", time.Hour, time.Minute
	o.Logger = slog.New(slog.NewTextHandler(cl.Output(), nil)).With("at", name)
	o.Listen = cl.listen
	o.Dial = func(ctx context.Context, _, to string) (net.Conn, error) { return cl.dial(ctx, address, to) }
	cl.nodes = append(cl.nodes, n)
	cl.Cleanup(n.crash)
	return n
}

// electing gives the nodes their usual timeouts.
func (cl *testCluster) electing() *testCluster {
	for _, n := range cl.nodes {
		n.options.Timeout = Defaults().Timeout
	}
	return cl
}

// start starts all nodes, and waits until they follow the one that has the log.
func (cl *testCluster) start() {
	cl.Helper()
	for _, n := range cl.nodes {
		n.start()
	}
	cl.eventually(func() error {
		for _, n := range cl.nodes {
			if n.raft.Load() == nil {
				return fmt.Errorf("%s has not joined the cluster", n.name)
			}
		}
		return nil
	})
	if first := cl.nodes[slices.IndexFunc(cl.nodes, func(n *testNode) bool { return !n.dir.Empty() })]; first.options.Timeout == time.Hour {
		first.elect()
	}
	cl.awaitCaughtUp()
}

func (n *testNode) open(advertise string) (err error) {
	o := n.options
	o.Advertise, o.Peers = advertise, map[string]string{}
	for name, address := range n.cluster.peers {
		o.Peers[name] = address
	}
	n.Node, err = Open(n.path, core.New(n.timing), o)
	return err
}

func (n *testNode) start() {
	n.cluster.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(n.cluster, err)
	must(n.cluster, n.open(listener.Addr().String()))
	n.server = server.New((*engine.DB)(n.db), n.serving)
	go func(s *server.Server) { _ = s.Serve(listener) }(n.server) // A client reports its failure.
	n.client.Store(listener.Addr().String())
}

// stop stops the node as a signal does.
func (n *testNode) stop() {
	n.cluster.Helper()
	must(n.cluster, errors.Join(n.server.Close(), n.db.Close()))
	n.Node = nil
}

// crash stops the node with no handover and no snapshot.
func (n *testNode) crash() {
	if n.Node != nil {
		n.broken.Store(new(errors.New("the test has crashed it")))
		n.leave()
		n.client.Store("")
		_ = errors.Join(n.server.Close(), n.db.Close()) // The crash is no news.
		n.Node = nil
	}
}

func (n *testNode) wipe() {
	n.crash()
	n.path = n.cluster.TempDir()
}

// campaign has the node call an election, which the others hold at once.
func (n *testNode) campaign() {
	self := n.self.server()
	request := &raft.TimeoutNowRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax}}
	_ = n.transport.TimeoutNow(self.ID, self.Address, request, new(raft.TimeoutNowResponse)) // Callers look at the outcome.
}

func (n *testNode) elect() {
	n.cluster.Helper()
	var called time.Time
	n.cluster.eventually(func() error {
		if n.report().Leading {
			return nil
		}
		if r := n.raft.Load(); r != nil && r.State() != raft.Leader && time.Since(called) > 2*time.Second {
			// Raft hears this only as a follower.
			if r.State() == raft.Candidate {
				n.crash()
				n.start()
			}
			n.campaign()
			called = time.Now()
		}
		return fmt.Errorf("%s does not lead", n.name)
	})
}

func (cl *testCluster) running() []*testNode {
	return slices.DeleteFunc(slices.Clone(cl.nodes), func(n *testNode) bool { return n.Node == nil })
}

func (cl *testCluster) leader() (leader *testNode) {
	cl.Helper()
	cl.eventually(func() error {
		for _, leader = range cl.running() {
			if leader.report().Leading {
				return nil
			}
		}
		return errors.New("no node leads")
	})
	return leader
}

// awaitCaughtUp waits until the running nodes vote, have the leader's log, and know each other.
func (cl *testCluster) awaitCaughtUp() {
	cl.Helper()
	cl.eventually(func() error {
		leader := cl.leader()
		for _, n := range cl.running() {
			view := n.Cluster()
			if view.Loading || !view.Self.Voter || view.Self.Applied != leader.applied.Load() {
				return fmt.Errorf("%s is behind: %+v", n.name, view)
			}
			for _, other := range cl.running() {
				if last, up := n.contacts.heardFrom(other.self); other != n && (!up || last.Loading || last.Client != other.addr()) {
					return fmt.Errorf("%s has no news of %s", n.name, other.name)
				}
			}
		}
		return nil
	})
}

// awaitSameData waits until the running nodes would all save the same bytes.
func (cl *testCluster) awaitSameData() {
	cl.Helper()
	cl.awaitCaughtUp()
	cl.eventually(func() error {
		nodes := cl.running()
		for _, n := range nodes[1:] {
			if !bytes.Equal(saved(cl, n.db), saved(cl, nodes[0].db)) {
				return fmt.Errorf("%s and %s hold different data", n.name, nodes[0].name)
			}
		}
		return nil
	})
}

func saved(tb testing.TB, db *core.DB) []byte {
	var b bytes.Buffer
	snapshot := db.Snapshot()
	defer snapshot.Release()
	must(tb, snapshot.Save(&b))
	return b.Bytes()
}

func (cl *testCluster) eventually(check func() error) {
	cl.Helper()
	clustertest.Eventually(cl, check)
}

func (n *testNode) addr() string { return n.client.Load().(string) }

// A testClient is a client that checks its replies.
type testClient struct {
	*servertest.Client
	tb testing.TB
}

func (n *testNode) dial() testClient {
	return testClient{servertest.Dial(n.cluster, n.addr()), n.cluster}
}

func (c testClient) ask(command string) string { return c.Do(strings.Fields(command)...).JSON() }

// expect sends a command, whose reply must contain each of wants.
func (c testClient) expect(command string, wants ...string) {
	c.tb.Helper()
	if err := c.check(command, wants...); err != nil {
		c.tb.Fatal(err)
	}
}

// await is expect for a reply that may take time to come true.
func (c testClient) await(command string, wants ...string) {
	c.tb.Helper()
	clustertest.Eventually(c.tb, func() error { return c.check(command, wants...) })
}

// check takes a want that starts with = for the whole reply.
func (c testClient) check(command string, wants ...string) error {
	got := c.ask(command)
	for _, want := range wants {
		if whole, exact := strings.CutPrefix(want, "="); exact && got != whole || !exact && !strings.Contains(got, want) {
			return fmt.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
	return nil
}

// do sends commands that must succeed.
func (c testClient) do(commands ...string) {
	c.tb.Helper()
	for _, command := range commands {
		if err := c.Do(strings.Fields(command)...).Err(); err != nil {
			c.tb.Fatalf("%s: %v", command, err)
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got the error %v, want one with %q", err, text)
	}
}
