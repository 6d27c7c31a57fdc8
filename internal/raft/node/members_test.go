package node

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/persist"
)

func TestNodeThatWasDownCatchesUpFromASnapshotAndTheLog(t *testing.T) {
	cl, a, b, _ := formed(t)
	b.crash()
	a.dial().do("SET old 0", "SET old 1", "SAVE", "SAVE", "SET new 2")
	b.start()
	cl.awaitSameData()
	if got, want := b.dir.SnapshotIndex(), a.dir.SnapshotIndex(); got != want {
		t.Errorf("the follower has a snapshot up to %d, and the leader up to %d", got, want)
	}
	b.dial().expect("MGET old new", `=["1","2"]`)
}

// Only a and b have a write, and b loses its disk. If b then voted for c, the
// cluster would go on without that write.
func TestLostDiskCannotLoseAnAcknowledgedWrite(t *testing.T) {
	cl, a, b, c := formed(t)
	c.crash()
	a.dial().do("SET precious 1")
	a.crash()
	b.wipe()
	c.start()
	b.start()
	cl.eventually(func() error {
		if b.raft.Load() == nil {
			return errors.New("b has not joined the cluster")
		}
		return nil
	})
	c.campaign()
	time.Sleep(time.Second)
	if c.raft.Load().State() == raft.Leader || !b.dir.Empty() {
		t.Fatal("an empty node has helped to form a cluster")
	}
	b.dial().expect("GET precious", "error: LOADING")

	a.start()
	a.elect()
	cl.awaitSameData()
	if members := a.members(); len(members) != 3 {
		t.Errorf("the members are %v", members)
	}
	a.crash()
	b.elect()
	b.dial().expect("GET precious", `="1"`)
}

func TestEmptyNodesWaitForOneThatIsSilent(t *testing.T) {
	cl, a, b, c := formed(t)
	c.crash()
	a.wipe()
	b.wipe()
	a.start()
	b.start()
	waitingFor, err := a.tryToJoin()
	must(t, err)
	if want := fmt.Sprintf("c at %s does not answer: %v", cl.peers["c"], errNoRoute); waitingFor != want || !a.dir.Empty() {
		t.Errorf("a waits for %q, want %q", waitingFor, want)
	}
}

func TestNodesWithDifferentListsOrSecretsFormNoCluster(t *testing.T) {
	cl := newCluster(t, "a", "b")
	a, b := cl.nodes[0], cl.nodes[1]
	a.start()
	cl.add("c")
	for _, want := range []string{"another list of nodes", "another cluster secret"} {
		b.start()
		waitingFor, err := a.tryToJoin()
		must(t, err)
		wantError(t, errors.New(waitingFor), want)
		b.crash()
		b.options.Secret = "not the secret of the others"
	}
}

func TestAddMoveAndRemove(t *testing.T) {
	cl, a, b, c := formed(t)
	a.dial().do("SET k 1")
	d := cl.add("d")
	operator := b.dial() // a follower passes changes on
	operator.expect("LB.CLUSTER ADD d "+cl.peers["d"], "no node answers", "start it first")
	d.start()
	d.dial().expect("LB.CLUSTER ADD d "+cl.peers["d"], "not a member", "ask one that is")
	operator.expect("LB.CLUSTER ADD e "+cl.peers["d"], "is called d, and not e")
	operator.expect("LB.CLUSTER ADD d nowhere", "HOST:PORT")
	operator.expect("LB.CLUSTER REMOVE d", "has no node 'd'")
	operator.do("LB.CLUSTER ADD d "+cl.peers["d"], "LB.CLUSTER ADD d "+cl.peers["d"])
	cl.awaitSameData()
	d.dial().expect("GET k", `="1"`)

	c.stop()
	cl.peers["c"] = "127.0.0.1:99"
	c.start()
	operator.do("LB.CLUSTER ADD c 127.0.0.1:99")
	cl.awaitCaughtUp()

	c.crash()
	a.dial().await("LB.CLUSTER STATUS", `"name","c","role","follower","state","down"`)
	operator.do("LB.CLUSTER REMOVE c")
	c.start()
	operator.expect("LB.CLUSTER ADD c 127.0.0.1:99", "has data of its own")
	c.crash()
	cl.awaitCaughtUp()
	d.crash()
	a.dial().await("LB.CLUSTER STATUS", `"name","d","role","follower","state","down"`)
	operator.expect("LB.CLUSTER REMOVE b", "without b, no majority")
	d.start()
	cl.awaitCaughtUp()

	operator.do("LB.CLUSTER REMOVE a") // the leader itself
	a.crash()
	b.elect()
	b.dial().expect("INCR k", "=2")
	cl.awaitSameData()
	if members := b.members(); len(members) != 2 {
		t.Errorf("the members are %v", members)
	}
}

func TestNodeThatKnowsOnlyItselfMustListAnotherToAddIt(t *testing.T) {
	cl := newCluster(t, "a")
	cl.start()
	a, b := cl.nodes[0], cl.add("b")
	b.start()
	add := "LB.CLUSTER ADD b " + cl.peers["b"]
	a.dial().expect(add, "restart it with b in --cluster")
	a.stop()
	a.start()
	a.elect()
	a.dial().do(add)
	cl.awaitSameData()
}

func TestFiveNodesOutliveTwo(t *testing.T) {
	cl := newCluster(t, "a", "b", "c", "d", "e")
	cl.start()
	cl.nodes[0].dial().do("SET k 1")
	cl.awaitCaughtUp()
	cl.nodes[0].wipe()
	cl.nodes[1].wipe()
	cl.nodes[4].elect()
	cl.nodes[4].dial().expect("INCR k", "=2")
	cl.nodes[0].start()
	cl.nodes[1].start()
	cl.awaitSameData()
}

func TestStoppedLeaderHandsOver(t *testing.T) {
	cl, a, _, _ := formed(t)
	a.stop()
	cl.leader().dial().do("SET k 1") // No timeout would have elected it.
}

func seed(t *testing.T, dir string) {
	t.Helper()
	db, err := persist.Open(dir)
	must(t, err)
	board, err := db.CreateBoard("arena", engine.Definition{By: []engine.Term{engine.Desc("score")}})
	must(t, err)
	_, err = board.Write("ann", engine.Add("score", 7))
	must(t, errors.Join(err, db.Close()))
}

func TestSingleServersDirectorySeedsACluster(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	b := cl.nodes[1]
	seed(t, b.path)

	b.start() // Alone it founds nothing, and the directory stays as it was.
	b.stop()
	db, err := persist.Open(b.path)
	must(t, err)
	must(t, db.Close())

	cl.start()
	cl.awaitSameData()
	for _, n := range cl.nodes {
		n.dial().expect("LB.TOP arena 1", `=[[1,"ann","7"]]`)
	}
	b.stop()
	if local.Used(b.path) {
		t.Error("the single server's files are still there")
	}
	_, err = persist.Open(b.path)
	wantError(t, err, "is the directory of a node in a group")
}

func TestSeedIsRefusedIfAnotherNodeHasData(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T, *testCluster){
		"a cluster": func(_ *testing.T, cl *testCluster) { cl.start() },
		"a second seed": func(t *testing.T, cl *testCluster) {
			seed(t, cl.nodes[0].path)
			cl.nodes[0].start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			cl := newCluster(t, "a", "b", "c")
			prepare(t, cl)
			b := cl.nodes[1]
			b.wipe()
			seed(t, b.path)
			wantError(t, b.open(""), "the node a has data too")
			db, err := persist.Open(b.path)
			must(t, err)
			_, err = db.Board("arena").Info()
			must(t, errors.Join(err, db.Close()))
		})
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"'c', is not in the list of nodes (a=127.0.0.1:1,b=localhost:2)": func(o *Options) { o.Name = "c" },

		"'b/1' cannot name a node": func(o *Options) { o.Peers["b/1"] = "127.0.0.1:3" },
		"the same address":         func(o *Options) { o.Peers["b"] = o.Peers["a"] },
		"'db2', must be":           func(o *Options) { o.Peers["b"] = "db2" },
		"':7379', must be":         func(o *Options) { o.Peers["b"] = ":7379" },
		"'0.0.0.0:7379', must be":  func(o *Options) { o.Peers["b"] = "0.0.0.0:7379" },
		"'127.0.0.1:0', must be":   func(o *Options) { o.Peers["b"] = "127.0.0.1:0" },
		"beyond loopback":          func(o *Options) { o.Peers["b"] = "db2.invalid:7379" },
		"at least 16 characters":   func(o *Options) { o.Secret = "short" },
		"address for clients":      func(o *Options) { o.Advertise = "6379" },
	} {
		o := Options{Name: "a", Peers: map[string]string{"a": "127.0.0.1:1", "b": "localhost:2"}}
		must(t, o.check())
		change(&o)
		err := o.check()
		wantError(t, err, want)
		if !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%v is of another kind", err)
		}
	}
	far := map[string]string{"a": "db1.invalid:7379"}
	must(t, (&Options{Name: "a", Peers: far, Insecure: true}).check())
	must(t, (&Options{Name: "a", Peers: far, Secret: "0123456789abcdef"}).check())
}
