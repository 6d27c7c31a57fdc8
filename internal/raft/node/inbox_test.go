package node

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/raft"
)

// resend sends a follower the leader's entries from+1 to through, as the leader
// does if it has missed the answer.
func resend(t *testing.T, leader, follower *testNode, from, through uint64) (accepted bool) {
	t.Helper()
	var log []*raft.Log
	for i := from; i <= through; i++ {
		log = append(log, new(raft.Log))
		must(t, leader.dir.GetLog(i, log[i-from]))
	}
	request := leader.heartbeat()
	request.PrevLogEntry, request.PrevLogTerm, request.Entries, request.LeaderCommitIndex = from, log[0].Term, log[1:], through
	return follower.accepts(request)
}

func (n *testNode) heartbeat() *raft.AppendEntriesRequest {
	self := n.self.server()
	header := raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(self.ID), Addr: []byte(self.Address)}
	return &raft.AppendEntriesRequest{RPCHeader: header, Term: n.raft.Load().CurrentTerm()}
}

// accepts delivers a request to the node, even if it is isolated.
func (n *testNode) accepts(request *raft.AppendEntriesRequest) bool {
	n.cluster.Helper()
	self := n.self.server()
	var response raft.AppendEntriesResponse
	must(n.cluster, n.transport.NetworkTransport.AppendEntries(self.ID, self.Address, request, &response))
	return response.Success
}

// appendStale gives a leader that is cut off entries that will never commit, up to an index.
func (n *testNode) appendStale(through uint64) {
	r := n.raft.Load()
	for range through - r.LastIndex() {
		r.Apply([]byte{entryVersion}, 0)
	}
	n.cluster.eventually(func() error {
		if r.LastIndex() < through {
			return errors.New("the stale entries are not stored yet")
		}
		return nil
	})
}

func TestFollowerAcceptsAgainEntriesThatItsSnapshotsHaveDropped(t *testing.T) {
	cl, a, b, _ := formed(t)
	leader := a.dial()
	from := a.applied.Load()
	leader.do("INCR n", "INCR n")
	cl.awaitCaughtUp()
	b.dial().do("SAVE", "SAVE")
	leader.do("INCR n")
	for through := from; through <= a.applied.Load(); through++ {
		if !resend(t, a, b, from, through) {
			t.Errorf("the entries after %d, up to %d, were refused", from, through)
		}
	}
	cl.awaitSameData()
	b.dial().expect("GET n", `="3"`)
}

func TestRequestCommitsNothingBeyondItself(t *testing.T) {
	for _, base := range []uint64{5, 11, 20} {
		request := &raft.AppendEntriesRequest{PrevLogEntry: 10, Entries: []*raft.Log{{Index: 11}, {Index: 12}}, LeaderCommitIndex: 30}
		adaptRequest(request, base)
		if request.LeaderCommitIndex != 12 {
			t.Errorf("on a log that starts after %d, entries up to 12 commit up to %d", base, request.LeaderCommitIndex)
		}
	}
}

// The first that a hears of its successor is a heartbeat, and a write follows at once.
func TestDeposedLeaderDoesNotWriteInItsSuccessorsTerm(t *testing.T) {
	cl, a, b, _ := formed(t)
	a.dial().do("SET k acknowledged")
	cl.awaitCaughtUp()
	cl.isolate(a)
	b.elect()
	a.appendStale(a.raft.Load().LastIndex() + 1) // so that its loop has no other work left
	if !a.accepts(b.heartbeat()) {
		t.Fatal("the heartbeat was refused")
	}
	write := a.raft.Load().Apply([]byte{entryVersion}, 0)
	if err := write.Error(); !errors.Is(err, raft.ErrNotLeader) {
		t.Errorf("the write became entry %d: %v", write.Index(), err)
	}
	cl.heal()
	cl.awaitSameData()
}

func TestFollowerWhoseDiskHangsAnswersHeartbeatsOfItsTermOnly(t *testing.T) {
	cl := newCluster(t, "a", "b", "c")
	a, b := cl.nodes[0], cl.nodes[1]
	disk := b.useFaultyDisk()
	cl.start()
	old := a.heartbeat()
	cl.nodes[2].elect()
	cl.awaitCaughtUp() // so that a knows that it has lost the lead
	a.elect()
	cl.awaitCaughtUp()
	if b.accepts(old) {
		t.Error("a heartbeat of an earlier term was accepted")
	}

	cl.hang(disk, "")
	a.dial().do("SET k 1")
	cl.eventually(func() error {
		if b.dir.Stalled() == 0 {
			return errors.New("b has not begun to append")
		}
		return nil
	})
	cl.nodes[2].crash()
	a.dial().expect("GET k", `="1"`) // A read needs the answer of b.
}

func TestFollowerGoesOnAfterASnapshotReplacesItsStaleEntries(t *testing.T) {
	// The leader's snapshot ends two entries after the last that a shares with it.
	for stale := range uint64(4) {
		t.Run(fmt.Sprint(stale, " stale entries"), func(t *testing.T) {
			cl, a, b, _ := formed(t)
			shared := a.applied.Load()
			cl.isolate(a)
			a.appendStale(shared + stale)
			a.crash()
			b.elect()
			leader := b.dial()
			leader.do("SAVE", "SAVE")
			if got := b.dir.SnapshotIndex(); got != shared+2 {
				t.Fatalf("the snapshot ends at entry %d, and the shared log at %d", got, shared)
			}
			cl.heal()
			a.start()
			leader.do("SET k 1")
			cl.awaitSameData()
		})
	}
}
