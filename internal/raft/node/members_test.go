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
	g, a, b, _ := formed(t)
	b.crash()
	a.dial().do("SET old 0", "SET old 1", "SAVE", "SAVE", "SET new 2")
	b.start()
	g.agree()
	if got, want := b.dir.SnapshotIndex(), a.dir.SnapshotIndex(); got != want {
		t.Errorf("the follower has a snapshot up to %d, and the leader up to %d", got, want)
	}
	b.dial().expect("MGET old new", `=["1","2"]`)
}

// Only a and b have a write, and b loses its disk. If b then voted for c, the
// group would go on without that write.
func TestLostDiskCannotLoseAnAcknowledgedWrite(t *testing.T) {
	g, a, b, c := formed(t)
	c.crash()
	a.dial().do("SET precious 1")
	a.crash()
	b.wipe()
	c.start()
	b.start()
	g.eventually(func() error {
		if b.raft.Load() == nil {
			return errors.New("b has not found the group")
		}
		return nil
	})
	c.campaign()
	time.Sleep(time.Second)
	if c.raft.Load().State() == raft.Leader || !b.dir.Empty() {
		t.Fatal("an empty node has helped to form a group")
	}
	b.dial().expect("GET precious", "error: LOADING")

	a.start()
	a.elect()
	g.agree()
	if members := a.members(); len(members) != 3 {
		t.Errorf("the members are %v", members)
	}
	a.crash()
	b.elect()
	b.dial().expect("GET precious", `="1"`)
}

func TestEmptyNodesWaitForOneThatIsSilent(t *testing.T) {
	g, a, b, c := formed(t)
	c.crash()
	a.wipe()
	b.wipe()
	a.start()
	b.start()
	obstacle, err := a.tryToEnter()
	must(t, err)
	if want := fmt.Sprintf("c at %s does not answer: %v", g.peers["c"], errNoRoute); obstacle != want || !a.dir.Empty() {
		t.Errorf("a waits for %q, want %q", obstacle, want)
	}
}

func TestNodesWithDifferentListsOrSecretsFormNoGroup(t *testing.T) {
	g := newGroup(t, "a", "b")
	a, b := g.nodes[0], g.nodes[1]
	a.start()
	g.add("c")
	for _, want := range []string{"another list of nodes", "another cluster secret"} {
		b.start()
		obstacle, err := a.tryToEnter()
		must(t, err)
		wantError(t, errors.New(obstacle), want)
		b.crash()
		b.options.Secret = "not the secret of the others"
	}
}

func TestAddMoveAndRemove(t *testing.T) {
	g, a, b, c := formed(t)
	a.dial().do("SET k 1")
	d := g.add("d")
	operator := b.dial() // a follower passes changes on
	operator.expect("LB.CLUSTER ADD d "+g.peers["d"], "no node answers", "start it first")
	d.start()
	d.dial().expect("LB.CLUSTER ADD d "+g.peers["d"], "not a member", "ask one that is")
	operator.expect("LB.CLUSTER ADD e "+g.peers["d"], "is called d, and not e")
	operator.expect("LB.CLUSTER ADD d nowhere", "HOST:PORT")
	operator.expect("LB.CLUSTER REMOVE d", "has no node 'd'")
	operator.do("LB.CLUSTER ADD d "+g.peers["d"], "LB.CLUSTER ADD d "+g.peers["d"])
	g.agree()
	d.dial().expect("GET k", `="1"`)

	c.stop()
	g.peers["c"] = "127.0.0.1:99"
	c.start()
	operator.do("LB.CLUSTER ADD c 127.0.0.1:99")
	g.settle()

	c.crash()
	a.dial().await("LB.CLUSTER STATUS", `"name","c","role","follower","state","down"`)
	operator.do("LB.CLUSTER REMOVE c")
	c.start()
	operator.expect("LB.CLUSTER ADD c 127.0.0.1:99", "has data of its own")
	c.crash()
	g.settle()
	d.crash()
	a.dial().await("LB.CLUSTER STATUS", `"name","d","role","follower","state","down"`)
	operator.expect("LB.CLUSTER REMOVE b", "without b, no majority")
	d.start()
	g.settle()

	operator.do("LB.CLUSTER REMOVE a") // the leader itself
	a.crash()
	b.elect()
	b.dial().expect("INCR k", "=2")
	g.agree()
	if members := b.members(); len(members) != 2 {
		t.Errorf("the members are %v", members)
	}
}

func TestNodeThatKnowsOnlyItselfMustListAnotherToAddIt(t *testing.T) {
	g := newGroup(t, "a")
	g.start()
	a, b := g.nodes[0], g.add("b")
	b.start()
	add := "LB.CLUSTER ADD b " + g.peers["b"]
	a.dial().expect(add, "restart it with b in --cluster")
	a.stop()
	a.start()
	a.elect()
	a.dial().do(add)
	g.agree()
}

func TestFiveNodesOutliveTwo(t *testing.T) {
	g := newGroup(t, "a", "b", "c", "d", "e")
	g.start()
	g.nodes[0].dial().do("SET k 1")
	g.settle()
	g.nodes[0].wipe()
	g.nodes[1].wipe()
	g.nodes[4].elect()
	g.nodes[4].dial().expect("INCR k", "=2")
	g.nodes[0].start()
	g.nodes[1].start()
	g.agree()
}

func TestStoppedLeaderHandsOver(t *testing.T) {
	g, a, _, _ := formed(t)
	a.stop()
	g.leader().dial().do("SET k 1") // No timeout would have elected it.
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

func TestSingleServersDirectorySeedsAGroup(t *testing.T) {
	g := newGroup(t, "a", "b", "c")
	b := g.nodes[1]
	seed(t, b.path)

	b.start() // Alone it founds nothing, and the directory stays as it was.
	b.stop()
	db, err := persist.Open(b.path)
	must(t, err)
	must(t, db.Close())

	g.start()
	g.agree()
	for _, n := range g.nodes {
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
	for name, prepare := range map[string]func(*testing.T, *testGroup){
		"a group": func(_ *testing.T, g *testGroup) { g.start() },
		"a second seed": func(t *testing.T, g *testGroup) {
			seed(t, g.nodes[0].path)
			g.nodes[0].start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGroup(t, "a", "b", "c")
			prepare(t, g)
			b := g.nodes[1]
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
