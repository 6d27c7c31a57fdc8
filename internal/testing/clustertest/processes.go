package clustertest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

func init() { logging.Disable() } // go-redis prints each failed dial.

// A Cluster is nodes that each run as a process of their own.
type Cluster struct {
	Nodes []*Node

	tb     testing.TB
	secret string // the name of its file
}

// A Node keeps its addresses and its directory across restarts.
type Node struct {
	*casetest.Process
	Name    string
	Address string // for other nodes
	Clients string // the address for clients
	Dir     string
	Redis   *redis.Client

	tb testing.TB
}

// Plan returns a cluster of the nodes a, b and c, which have yet to start.
func Plan(tb testing.TB) *Cluster {
	tb.Helper()
	c := &Cluster{tb: tb, secret: filepath.Join(tb.TempDir(), "secret")}
	if err := os.WriteFile(c.secret, []byte("a secret of some length\r\n"), 0o600); err != nil {
		tb.Fatal(err)
	}
	for _, name := range []string{"a", "b", "c"} {
		c.Add(name)
	}
	return c
}

// Start runs program as a cluster of three, and waits until all have caught up.
func Start(tb testing.TB, program string) *Cluster {
	tb.Helper()
	c := Plan(tb)
	for _, n := range c.Nodes {
		c.Launch(n, program)
	}
	c.AwaitCaughtUp()
	return c
}

// Add puts a node on the list that later launches are given.
func (c *Cluster) Add(name string) *Node {
	n := &Node{Name: name, Address: FreeAddress(c.tb), Clients: FreeAddress(c.tb), Dir: filepath.Join(c.tb.TempDir(), name), tb: c.tb}
	n.Redis = redis.NewClient(&redis.Options{Addr: n.Clients, MaxRetries: -1, DialerRetries: 1})
	c.tb.Cleanup(func() { _ = n.Redis.Close() }) // It has nothing to flush.
	c.Nodes = append(c.Nodes, n)
	return n
}

// Flags returns the flags of "tiebreak serve" for a node.
func (c *Cluster) Flags(n *Node) []string {
	var list []string
	for _, member := range c.Nodes {
		list = append(list, member.Name+"="+member.Address)
	}
	return []string{"--node", n.Name, "--cluster", strings.Join(list, ","), "--cluster-secret-file", c.secret, "--listen", n.Clients, "--dir", n.Dir}
}

// Launch runs program as a node that is not running.
func (c *Cluster) Launch(n *Node, program string, flags ...string) {
	c.tb.Helper()
	process := casetest.Serve(c.tb, program, append(c.Flags(n), flags...)...)
	n.Process = process
	c.tb.Cleanup(func() {
		if c.tb.Failed() {
			c.tb.Logf("a log of %s:\n%s", n.Name, process.Log())
		}
	})
}

// ClientAddresses returns the addresses at which clients find the nodes.
func (c *Cluster) ClientAddresses() (addresses []string) {
	for _, n := range c.Nodes {
		addresses = append(addresses, n.Clients)
	}
	return addresses
}

// SentinelClient returns a stock Sentinel client of the cluster.
func (c *Cluster) SentinelClient() *redis.Client {
	client := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "tiebreak", SentinelAddrs: c.ClientAddresses()})
	c.tb.Cleanup(func() { _ = client.Close() }) // A ring may have closed it.
	return client
}

// Leader waits until a node says that it leads, and returns that node.
func (c *Cluster) Leader() (leader *Node) {
	c.tb.Helper()
	Eventually(c.tb, func() error {
		for _, leader = range c.Nodes {
			if leader.Says("role:master") {
				return nil
			}
		}
		return errors.New("no node leads")
	})
	return leader
}

// AwaitCaughtUp waits until every node has caught up and votes.
func (c *Cluster) AwaitCaughtUp() {
	c.tb.Helper()
	Eventually(c.tb, func() error {
		for _, n := range c.Nodes {
			if !n.Says("voter:1") || !n.Says("loading:0") {
				return fmt.Errorf("%s has not caught up", n.Name)
			}
		}
		return nil
	})
}

// Says reports whether the node answers INFO, with the given line.
func (n *Node) Says(line string) bool {
	return strings.Contains(n.Redis.Info(n.tb.Context()).Val(), "\n"+line+"\r")
}

// Await waits until the node gives the wanted reply.
func (n *Node) Await(want string, command ...any) {
	n.tb.Helper()
	Eventually(n.tb, func() error {
		if got, err := n.Redis.Do(n.tb.Context(), command...).Result(); err != nil || fmt.Sprint(got) != want {
			return fmt.Errorf("%v on %s: got %v (%w), want %s", command, n.Name, got, err, want)
		}
		return nil
	})
}

// AwaitLog waits until the node has logged text since its last start.
func (n *Node) AwaitLog(text string) {
	n.tb.Helper()
	Eventually(n.tb, func() error {
		if !strings.Contains(n.Log(), text) {
			return fmt.Errorf("%s has not logged %q", n.Name, text)
		}
		return nil
	})
}
