package node

import (
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A node that cannot go on does one of two things. If its data is right and only
// falls behind, as when its disk fails, it leaves the cluster and goes on serving
// reads. If its data is wrong, or it cannot rebuild the data from its files, it
// halts: it leaves, refuses reads too, and has its program exit.

// failure returns why the node can take no further part in the cluster, or nil.
func (n *Node) failure() error {
	if err := n.haltErr(); err != nil {
		return err
	}
	cause := n.dir.Err()
	if broken := n.broken.Load(); broken != nil {
		cause = *broken
	}
	if cause == nil {
		return nil
	}
	return fault.New(fault.ErrReadOnly, fmt.Sprintf("this node has left its group until it is restarted: %v", cause))
}

func (n *Node) leaveIfFailed() {
	if err := n.failure(); err != nil && n.ctx.Err() == nil {
		n.log().Error("only reads are served, of data that grows old", "cause", err)
		n.leave()
	}
}

// leave ends all traffic with the cluster at once. Raft stops a moment later.
func (n *Node) leave() {
	n.port.Close()
	n.cancel()
}

// halt stops the node for good. When it returns, the node sends and applies nothing.
func (n *Node) halt(cause error) {
	n.halting.Do(func() {
		n.haltCause.Store(new(fault.New(fault.ErrReadOnly, fmt.Sprintf("this node has stopped: %v", cause))))
		n.broken.Store(&cause)
		n.leave()
		n.log().Error("stopping", "cause", cause)
		close(n.halted)
	})
}

// haltErr returns why the node has halted, or nil.
func (n *Node) haltErr() error {
	if err := n.haltCause.Load(); err != nil {
		return *err
	}
	return nil
}

// Halted implements core.ClusterLog.
func (n *Node) Halted() <-chan struct{} { return n.halted }
