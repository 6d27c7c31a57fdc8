package node

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

// retryPause is the pause between tries to reach a member that is down.
const retryPause = 50 * time.Millisecond

var errAbandonedTerm = errors.New("this node has given up the lead")

// A transport wraps Raft's own, so that the node sees its messages.
type transport struct {
	*raft.NetworkTransport
	node     *Node
	inbox    chan raft.RPC // see Consumer
	answered chan raft.RPC // a heartbeat that has had its answer, for Raft to see too
}

func newTransport(n *Node, logger hclog.Logger) *transport {
	t := &transport{node: n, inbox: make(chan raft.RPC), answered: make(chan raft.RPC, 1)}
	t.NetworkTransport = raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream:  streams{n.port.Listen(raftService(n.self.disk)), n.port, address(n.self.server().Address)},
		Logger:  logger,
		MaxPool: 3,
		// No pipeline: the committer has one entry under way, and every message
		// then passes through AppendEntries.
		MaxRPCsInFlight: 1,
	})
	n.running.Go(t.receive)
	return t
}

// AppendEntries implements raft.Transport. It tells the confirmer of each answer.
//
// It also keeps trying a member that is down. Raft would back off to ten seconds,
// and leave one that has come back useless for that long.
func (t *transport) AppendEntries(id raft.ServerID, to raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	for {
		if request.Term == t.node.abandonedTerm.Load() {
			return errAbandonedTerm
		}
		l := t.node.leading()
		if l == nil || l.term != request.Term {
			return t.NetworkTransport.AppendEntries(id, to, request, response)
		}
		round := l.reads.round.Load()
		err := t.NetworkTransport.AppendEntries(id, to, request, response)
		if err == nil && response.Term == request.Term {
			l.reads.ack(id, round)
		}
		if err == nil || !t.awaitRetry(l, id, to) {
			return err
		}
	}
}

// InstallSnapshot implements raft.Transport. To avoid Raft's back-off, it does not
// report a failure before the member is up again.
func (t *transport) InstallSnapshot(id raft.ServerID, to raft.ServerAddress, request *raft.InstallSnapshotRequest, response *raft.InstallSnapshotResponse, data io.Reader) error {
	err := t.NetworkTransport.InstallSnapshot(id, to, request, response, data)
	if l := t.node.leading(); err != nil && l != nil {
		member := identify(raft.Server{ID: id, Address: to})
		t.node.log().Warn("could not send a snapshot", "node", member.name, "cause", err)
		for up := false; !up && t.awaitRetry(l, id, to); {
			_, up = t.node.contacts.heardFrom(member)
		}
	}
	return err
}

// awaitRetry waits before the next try, and reports whether there is reason for one.
func (t *transport) awaitRetry(l *leadership, id raft.ServerID, to raft.ServerAddress) bool {
	return sleep(l.ctx, retryPause) && slices.ContainsFunc(t.node.members(), func(s raft.Server) bool { return s.ID == id && s.Address == to })
}
