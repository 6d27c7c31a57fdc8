package node

import "github.com/hashicorp/raft"

// Consumer implements raft.Transport. Raft calls it once, and reads from it all
// messages but heartbeats.
func (t *transport) Consumer() <-chan raft.RPC {
	n, received, adapted := t.node, t.NetworkTransport.Consumer(), make(chan raft.RPC)
	n.running.Go(func() {
		for {
			var rpc raft.RPC
			select {
			case rpc = <-received:
			case <-n.ctx.Done():
				return
			}
			if request, ok := rpc.Command.(*raft.AppendEntriesRequest); ok && request.PrevLogEntry > 0 {
				index, term := n.dir.Base()
				adaptRequest(request, index, term)
			}
			select {
			case adapted <- rpc:
			case <-n.ctx.Done():
				return
			}
		}
	})
	return adapted
}

// adaptRequest adapts a leader's request to a log that starts after the entry base.
//
// A leader that missed an answer sends its entries again, and snapshots may have
// dropped them since. They were committed, so they match. Raft would refuse them,
// and then be sent a snapshot older than its own, again and again.
//
// Raft also takes the leader's commit index to hold for all of its own log, whose
// end may be a former leader's. It holds only as far as the request goes.
func adaptRequest(request *raft.AppendEntriesRequest, base, baseTerm uint64) {
	request.LeaderCommitIndex = min(request.LeaderCommitIndex, request.PrevLogEntry+uint64(len(request.Entries)))
	if request.PrevLogEntry < base {
		request.Entries = request.Entries[min(base-request.PrevLogEntry, uint64(len(request.Entries))):]
		request.PrevLogEntry, request.PrevLogTerm = base, baseTerm
	}
}
