package node

import "github.com/hashicorp/raft"

// Consumer implements raft.Transport. Raft's main loop reads every message from it.
func (t *transport) Consumer() <-chan raft.RPC { return t.inbox }

// receive passes messages to Raft's main loop until the node leaves.
func (t *transport) receive() {
	for {
		select {
		case rpc := <-t.NetworkTransport.Consumer():
			if request, ok := rpc.Command.(*raft.AppendEntriesRequest); ok && request.PrevLogEntry > 0 {
				adaptRequest(request, t.node.dir.Base())
			}
			t.deliver(rpc)
		case rpc := <-t.answered:
			t.deliver(rpc)
		case <-t.node.ctx.Done():
			return
		}
	}
}

func (t *transport) deliver(rpc raft.RPC) {
	select {
	case t.inbox <- rpc:
	case <-t.node.ctx.Done():
	}
}

// SetHeartbeatHandler implements raft.Transport, and never calls Raft's handler.
// That handler can change the term while the main loop is leading, and the loop
// then stamps a client's write with the new leader's term (hashicorp/raft#695).
func (t *transport) SetHeartbeatHandler(func(raft.RPC)) {
	t.NetworkTransport.SetHeartbeatHandler(t.receiveHeartbeat)
}

// receiveHeartbeat leaves every change of state to Raft's main loop. It answers a
// heartbeat of the present term by itself, so that a follower whose loop is busy
// with the disk or a snapshot still counts towards the leader's majority.
func (t *transport) receiveHeartbeat(rpc raft.RPC) {
	request := rpc.Command.(*raft.AppendEntriesRequest)
	if r := t.node.raft.Load(); r == nil || r.CurrentTerm() != request.Term {
		t.deliver(rpc)
		return
	}
	rpc.Respond(&raft.AppendEntriesResponse{Term: request.Term, Success: true}, nil)
	select {
	case t.answered <- raft.RPC{Command: request, RespChan: make(chan raft.RPCResponse, 1)}:
	default: // the one that is waiting will reset the election timer
	}
}

// adaptRequest fits a leader's request to a log that starts after the entry base.
//
// Entries up to base are committed, so they match the leader's, and the request
// is changed to name none of them. Raft would refuse it in two cases, and then be
// sent a snapshot again and again. A leader that missed an answer may repeat
// entries that this node has dropped. And if a snapshot has replaced a stale last
// entry of the same index, Raft goes on comparing the stale entry's term.
//
// Raft also takes the leader's commit index to hold for all of its own log, whose
// end may be a former leader's. It holds only as far as the request goes.
func adaptRequest(request *raft.AppendEntriesRequest, base uint64) {
	request.LeaderCommitIndex = min(request.LeaderCommitIndex, request.PrevLogEntry+uint64(len(request.Entries)))
	if request.PrevLogEntry <= base {
		request.Entries = request.Entries[min(base-request.PrevLogEntry, uint64(len(request.Entries))):]
		request.PrevLogEntry, request.PrevLogTerm = 0, 0
	}
}
