package node

import (
	"cmp"
	"context"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// This file makes a Node the log of its DB: it lets writes and reads in, or refuses them.

// readOnly is Redis's text, which clients match.
const readOnly = "You can't write against a read only replica."

var (
	errFollower    = fault.New(fault.ErrReadOnly, readOnly)
	errNoLeader    = fault.New(fault.ErrReadOnly, readOnly+" This node knows of no leader: the group needs a majority of its nodes.")
	errUnconfirmed = fault.New(core.ErrUnavailable, "no majority of the group confirms that this node leads")
)

// AwaitLead implements core.ClusterLog.
func (n *Node) AwaitLead(ctx context.Context) error {
	_, err := n.readyLeadership(ctx)
	return err
}

func (n *Node) readyLeadership(ctx context.Context) (*leadership, error) {
	l := n.leading()
	if l == nil {
		return nil, n.refusal()
	}
	if !l.wait(ctx, l.ready, n.options.CommitTimeout) {
		return nil, cmp.Or(ctx.Err(), errUnconfirmed)
	}
	return l, nil
}

// Commit implements core.Log.
func (n *Node) Commit(ctx context.Context, b *core.Batch) error {
	l, err := n.readyLeadership(ctx)
	if err != nil {
		return err
	}
	// The wait has a limit because only an append shows that the disk hangs.
	if backlog := n.saver.Backlog(); backlog != nil {
		l.wait(ctx, backlog, n.options.CommitTimeout)
	}
	return l.writes.commit(ctx, b)
}

// Writable implements core.Log.
func (n *Node) Writable() error {
	if n.leading() == nil {
		return n.refusal()
	}
	return nil
}

// refusal returns the error for a write to a node that does not lead.
func (n *Node) refusal() error {
	if err := n.failure(); err != nil {
		return err
	}
	if leader, known := n.leader(); !known || leader == n.self {
		return errNoLeader
	}
	return errFollower
}

// Confirm implements core.Log. A read on the leader is linearizable. A read on a
// follower may lag, but a follower refuses reads until it has caught up once.
func (n *Node) Confirm(ctx context.Context) error {
	if err := n.haltErr(); err != nil {
		return err
	}
	// Others may name this node as the leader a moment before its leadership begins.
	r := n.raft.Load()
	elected := r != nil && r.State() == raft.Leader
	switch l := n.leadership.Load(); {
	case l != nil && l.wait(ctx, l.ready, n.options.CommitTimeout) && l.wait(ctx, l.reads.ask(), n.options.CommitTimeout):
		return nil
	case l != nil || elected:
		return cmp.Or(ctx.Err(), errUnconfirmed)
	case n.removed.Load():
		return errRemoved
	case !n.freshness.loaded.Load():
		return core.ErrLoading
	}
	return nil
}
