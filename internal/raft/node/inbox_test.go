package node

import (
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
	self, to := leader.self.server(), follower.self.server()
	request := &raft.AppendEntriesRequest{
		RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(self.ID), Addr: []byte(self.Address)},
		Term:      leader.raft.Load().CurrentTerm(), PrevLogEntry: from, PrevLogTerm: log[0].Term, Entries: log[1:], LeaderCommitIndex: through,
	}
	var response raft.AppendEntriesResponse
	must(t, leader.transport.AppendEntries(to.ID, to.Address, request, &response))
	return response.Success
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
		adaptRequest(request, base, 1)
		if request.LeaderCommitIndex != 12 {
			t.Errorf("on a log that starts after %d, entries up to 12 commit up to %d", base, request.LeaderCommitIndex)
		}
	}
}
