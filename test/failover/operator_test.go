package failover

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

// operator goes from a single server to a cluster, replaces nodes, and goes back.
func (p program) operator(t *testing.T) {
	single := casetest.Serve(t, string(p))
	casetest.Dial(t, single.Addr()).Do("ZADD", "scores", "7", "ann")
	backup := filepath.Join(t.TempDir(), "backup")
	p.expect(t, true, "", "backup", backup, "--server", single.Addr())
	p.expect(t, false, "not a node of a group", "cluster", "status", "--server", single.Addr())
	single.Kill()

	cl := clustertest.Plan(t)
	a, b, c := cl.Nodes[0], cl.Nodes[1], cl.Nodes[2]
	p.expect(t, true, "Restored", "restore", backup, "--dir", b.Dir)
	cl.Launch(a, string(p))
	p.expect(t, false, "in no group yet", "cluster", "status", "--server", a.Clients)
	cl.Launch(b, string(p))
	cl.Launch(c, string(p))
	c.Await("7", "ZSCORE", "scores", "ann")

	d := cl.Add("d")
	cl.Launch(d, string(p))
	clustertest.Eventually(t, func() error {
		_, err := p.run(t, "cluster", "add", "d="+d.Address, "--server", a.Clients)
		return err
	})
	p.expect(t, true, d.Address+"  "+d.Clients, "cluster", "status", "--server", a.Clients)
	d.Await("7", "ZSCORE", "scores", "ann")
	p.expect(t, true, "Removed c", "cluster", "remove", "c", "--server", a.Clients)
	c.Kill()
	cl.Nodes = slices.DeleteFunc(cl.Nodes, func(n *clustertest.Node) bool { return n == c })
	p.expect(t, false, "has no node 'c'", "cluster", "remove", "c", "--server", a.Clients)

	b.Kill()
	must(t, os.RemoveAll(b.Dir))
	b.Restart()
	cl.AwaitCaughtUp()
	b.Await("7", "ZSCORE", "scores", "ann")
	p.expect(t, true, "", "backup", backup, "--server", b.Clients)

	p.expect(t, false, "in use", "check", "--dir", b.Dir)
	b.Kill()
	p.expect(t, false, "is the directory of a node", "serve", "--listen", "127.0.0.1:0", "--dir", b.Dir)
	p.expect(t, false, "is the directory of a node", "restore", backup, "--dir", b.Dir)
	salvaged := filepath.Join(t.TempDir(), "salvaged")
	p.expect(t, true, "keys: 1", "check", "--dir", b.Dir, "--salvage", salvaged)
	if got := casetest.Dial(t, casetest.Serve(t, string(p), "--dir", salvaged).Addr()).Do("ZSCORE", "scores", "ann"); got.String() != `"7"` {
		t.Errorf("the salvaged score is %v", got)
	}
}

func (p program) flags(t *testing.T) {
	address := clustertest.FreeAddress(t)
	for want, flags := range map[string][]string{
		"must be used together":   {"--node", "a"},
		"name it with --node":     {"--advertise", "127.0.0.1:1"},
		"must be NAME=HOST:PORT":  {"--node", "a", "--cluster", address},
		"'a' is listed twice":     {"--node", "a", "--cluster", "a=" + address + ",a=" + address},
		"is not in the list":      {"--node", "b", "--cluster", "a=" + address},
		"leave out --memory-only": {"--node", "a", "--cluster", "a=" + address, "--memory-only"},
		"and --sync":              {"--node", "a", "--cluster", "a=" + address, "--sync", "everysec"},
	} {
		p.expect(t, false, want, append([]string{"serve", "--listen", "127.0.0.1:0", "--dir", t.TempDir()}, flags...)...)
	}

	// A cluster of one, with a list as a person might type it.
	n := clustertest.Plan(t).Nodes[0]
	_, port, _ := net.SplitHostPort(n.Clients)
	casetest.Serve(t, string(p), "--node", "a", "--cluster", " a = "+address+", ", "--listen", n.Clients, "--advertise", "localhost:"+port)
	n.Await("[localhost "+port+"]", "SENTINEL", "get-master-addr-by-name", "tiebreak")
}
