package upgrade

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

const olderRelease = "runs an older release"

func TestClusterIsUpgradedNodeByNodeUnderWrites(t *testing.T) {
	if testing.Short() {
		t.Skip("this builds two programs")
	}
	old, present := buildRelease(t, firstRelease), casetest.Build(t)
	cl := &cluster{T: t, Cluster: clustertest.Start(t, old)}
	cl.tally = cl.StartTally()
	a, b, c := cl.Nodes[0], cl.Nodes[1], cl.Nodes[2]

	t.Log("a is upgraded, and catches up by a snapshot from an old leader")
	cl.stop(a)
	cl.startFromSnapshot(a, present)

	t.Log("b is upgraded, goes back on the files that it wrote, and is upgraded again")
	for _, program := range []string{present, old, present} {
		cl.stop(b)
		cl.start(b, program)
	}

	t.Log("c is still old, and catches up by a snapshot from a new leader")
	cl.stop(c)
	cl.startFromSnapshot(c, old)
	cl.awaitHeld(`why="the node c ` + olderRelease)

	t.Log("c is upgraded, and only the flag of b holds the format")
	cl.stop(b)
	cl.start(b, present, "--keep-format")
	cl.stop(c)
	cl.start(c, present)
	cl.awaitHeld(`why="the node b runs with --keep-format: restart it without"`)

	t.Log("b gives up its flag, and the format rises")
	cl.stop(b)
	cl.start(b, present)
	for _, n := range cl.Nodes {
		clustertest.Eventually(t, func() error {
			if !n.Says("storage_format:2") {
				return fmt.Errorf("the format of %s has not risen", n.Name)
			}
			return nil
		})
	}

	t.Log("the old release starts neither on the directory of c, nor on an empty one in its place")
	c.Kill()
	cl.expectNoStart(c, old, "format version 2")
	must(t, os.RemoveAll(c.Dir))
	cl.Launch(c, old)
	cl.Leader().AwaitLog(`may not rejoin" cause="the node c ` + olderRelease)
	if err := a.Redis.Do(t.Context(), "LB.CLUSTER", "ADD", c.Name, c.Address).Err(); err == nil || !strings.Contains(err.Error(), olderRelease) {
		t.Errorf("adding an old node: %v", err)
	}
	if !c.Says("voter:0") || !c.Says("loading:1") {
		t.Error("the old node has joined")
	}
	cl.stop(c)
	cl.start(c, present)
	cl.tally.Check()
}

// A cluster takes writes throughout each step.
type cluster struct {
	*testing.T
	*clustertest.Cluster
	tally *clustertest.Tally
}

func (cl *cluster) stop(n *clustertest.Node) {
	cl.Helper()
	_ = n.Redis.Shutdown(cl.Context()) // The exit status tells how it went.
	if status := n.Wait(); status != 0 {
		cl.Fatalf("%s exited with the status %d", n.Name, status)
	}
	cl.tally.AwaitWrites(50)
}

func (cl *cluster) start(n *clustertest.Node, program string, flags ...string) {
	cl.Helper()
	cl.Launch(n, program, flags...)
	cl.AwaitCaughtUp()
	cl.tally.AwaitWrites(50)
}

// startFromSnapshot starts a node after the others have dropped the log that it lacks.
func (cl *cluster) startFromSnapshot(n *clustertest.Node, program string) {
	cl.Helper()
	for range 3 {
		for _, other := range cl.Nodes {
			if other != n {
				other.Await("OK", "SAVE")
			}
		}
		cl.tally.AwaitWrites(10)
	}
	before := cl.snapshots(n)
	cl.start(n, program)
	if slices.Equal(cl.snapshots(n), before) {
		cl.Fatalf("%s has caught up without a new snapshot", n.Name)
	}
}

func (cl *cluster) snapshots(n *clustertest.Node) []string {
	names, err := filepath.Glob(filepath.Join(n.Dir, "raft-*.db"))
	must(cl, err)
	return names
}

// awaitHeld waits until a node has logged, as the leader, why it keeps the first format.
func (cl *cluster) awaitHeld(why string) {
	cl.Helper()
	clustertest.Eventually(cl, func() error {
		if !slices.ContainsFunc(cl.Nodes, func(n *clustertest.Node) bool { return strings.Contains(n.Log(), why) }) {
			return fmt.Errorf("no node has logged %q", why)
		}
		return nil
	})
	if a := cl.Nodes[0]; !a.Says("storage_format:1") {
		cl.Fatal("the format has risen too early")
	}
}

func (cl *cluster) expectNoStart(n *clustertest.Node, program, why string) {
	cl.Helper()
	ctx, cancel := context.WithTimeout(cl.Context(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, program, append([]string{"serve"}, cl.Flags(n)...)...).CombinedOutput()
	if err == nil || !strings.Contains(string(out), why) {
		cl.Errorf("the start gave %q (%v), want %q", out, err, why)
	}
}
