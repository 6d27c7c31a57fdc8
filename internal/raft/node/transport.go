package node

import (
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

// retryPause is the pause between tries to reach a member that is down.
const retryPause = 50 * time.Millisecond

var errForsaken = errors.New("this node has given up the lead")

// A transport is Raft's own, watched by the node.
type transport struct {
	*raft.NetworkTransport
	node *Node
	// beating is held for reading during a heartbeat, which may store a term and
	// which Raft does not wait for when it stops.
	beating sync.RWMutex
}

func newTransport(n *Node, logger hclog.Logger) *transport {
	return &transport{node: n, NetworkTransport: raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream:  streams{n.port.Listen(raftService(n.self.disk)), n.port, address(n.self.server().Address)},
		Logger:  logger,
		MaxPool: 3,
		// No pipeline: the committer has one entry under way, and every message
		// then passes through AppendEntries.
		MaxRPCsInFlight: 1,
	})}
}

// AppendEntries implements raft.Transport. It tells the confirmer of each answer.
//
// It also keeps trying a member that is down. Raft would back off to ten seconds,
// and leave one that has come back useless for that long.
func (t *transport) AppendEntries(id raft.ServerID, to raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	for {
		if request.Term == t.node.forsaken.Load() {
			return errForsaken
		}
		g := t.node.leading()
		if g == nil || g.term != request.Term {
			return t.NetworkTransport.AppendEntries(id, to, request, response)
		}
		round := g.reads.round.Load()
		err := t.NetworkTransport.AppendEntries(id, to, request, response)
		if err == nil && response.Term == request.Term {
			g.reads.ack(id, round)
		}
		if err == nil || !t.pauseFor(g, id, to) {
			return err
		}
	}
}

// InstallSnapshot implements raft.Transport. For the same reason, it does not
// report a failure before the member is back.
func (t *transport) InstallSnapshot(id raft.ServerID, to raft.ServerAddress, request *raft.InstallSnapshotRequest, response *raft.InstallSnapshotResponse, data io.Reader) error {
	err := t.NetworkTransport.InstallSnapshot(id, to, request, response, data)
	if g := t.node.leading(); err != nil && g != nil {
		member := identify(raft.Server{ID: id, Address: to})
		t.node.log().Warn("could not send a snapshot", "node", member.name, "cause", err)
		for up := false; !up && t.pauseFor(g, id, to); {
			_, up = t.node.contacts.heardFrom(member)
		}
	}
	return err
}

// pauseFor waits before the next try, and reports whether there is reason for one.
func (t *transport) pauseFor(g *reign, id raft.ServerID, to raft.ServerAddress) bool {
	return pause(g.ctx, retryPause) && slices.ContainsFunc(t.node.members(), func(s raft.Server) bool { return s.ID == id && s.Address == to })
}

// SetHeartbeatHandler implements raft.Transport.
func (t *transport) SetHeartbeatHandler(handle func(raft.RPC)) {
	t.NetworkTransport.SetHeartbeatHandler(func(rpc raft.RPC) {
		t.beating.RLock()
		defer t.beating.RUnlock()
		handle(rpc)
	})
}

// Close implements raft.WithClose.
func (t *transport) Close() error {
	t.beating.Lock()
	defer t.beating.Unlock()
	return t.NetworkTransport.Close()
}
