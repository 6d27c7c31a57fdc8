package node

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// readOnly is Redis's text, which clients match.
const readOnly = "You can't write against a read only replica."

var (
	errFollower    = fault.New(fault.ErrReadOnly, readOnly)
	errNoLeader    = fault.New(fault.ErrReadOnly, readOnly+" This node knows of no leader: the group needs a majority of its nodes.")
	errUnconfirmed = fault.New(core.ErrUnavailable, "no majority of the group confirms that this node leads")
)

// A reign is one spell of this node as the leader.
type reign struct {
	term   uint64
	ctx    context.Context // ends with the reign
	cancel context.CancelFunc
	ready  chan struct{} // closed once the DB holds all that earlier leaders committed
	writes *committer
	reads  *confirmer
}

// followElections begins and ends reigns until the node leaves, and then stops Raft.
func (n *Node) followElections(r *raft.Raft, leads <-chan bool) {
	check := time.NewTicker(surveyInterval)
	defer check.Stop()
	for {
		select {
		case <-check.C:
			n.makeWay()
		case leading := <-leads:
			n.resign()
			if leading {
				n.lead(r)
			}
		case <-n.ctx.Done():
			stopped := r.Shutdown()
			n.resign()
			_ = stopped.Error() // it only waits
			return
		}
	}
}

func (n *Node) lead(r *raft.Raft) {
	g := &reign{term: r.CurrentTerm(), ready: make(chan struct{}), writes: newCommitter(n.options.Patience), reads: newConfirmer()}
	g.ctx, g.cancel = context.WithCancel(n.ctx)
	n.reign.Store(g)
	n.running.Go(func() { g.writes.run(g.ctx, func(entry []byte) { r.Apply(entry, 0) }) })
	n.running.Go(func() { g.reads.run(g.ctx, n.self.id(), n.members, func() { r.VerifyLeader() }) })
	n.running.Go(func() {
		// An empty batch is the barrier: it is applied after all that came before.
		for g.writes.commit(new(core.Batch)) != nil {
			if g.ctx.Err() != nil {
				return
			}
		}
		n.freshness.reach(time.Now())
		close(g.ready)
		n.log().Info("leading the group", "term", g.term)
		n.running.Go(func() { n.tendMembers(g.ctx, r) })
		// As a follower, the node will count its lag from its last confirmation.
		for pause(g.ctx, surveyInterval) {
			asked := time.Now()
			if g.wait(g.reads.ask(), n.options.Patience) {
				n.freshness.reach(asked)
			}
		}
	})
}

// makeWay gives up the lead if this node's disk hangs. Raft, stuck in the append,
// would go on sending heartbeats, and no other node would ever take over. Without
// them the others elect a leader, and Raft steps down when the disk lets it.
func (n *Node) makeWay() {
	g, stalled := n.leading(), n.dir.Stalled()
	if g == nil || stalled < n.options.Patience || !isMajority(n.members(), func(s raft.Server) bool { return s.ID != n.self.id() }) {
		return
	}
	n.log().Error("the disk does not answer, so this node makes way for another leader", "waited", stalled.Round(time.Millisecond))
	n.forsaken.Store(g.term)
	n.resign()
}

// resign ends the reign, if there is one. Until the clients that knew this node
// as the leader are gone, the reign stays in place, and refuses their reads.
func (n *Node) resign() {
	g := n.reign.Load()
	if g == nil {
		return
	}
	g.cancel()
	g.writes.close()
	n.log().Info("no longer leading the group", "term", g.term)
	n.mu.Lock()
	hangUps := slices.Clone(n.hangUps)
	n.mu.Unlock()
	for _, hangUp := range hangUps {
		(*hangUp)()
	}
	n.reign.Store(nil)
}

// OnDeposed implements core.ClusterLog.
func (n *Node) OnDeposed(hangUp func()) (stop func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hangUps = append(n.hangUps, &hangUp)
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.hangUps = slices.DeleteFunc(n.hangUps, func(f *func()) bool { return f == &hangUp })
	}
}

// leading returns the reign, if there is one and it has not ended.
func (n *Node) leading() *reign {
	if g := n.reign.Load(); g != nil && g.ctx.Err() == nil {
		return g
	}
	return nil
}

// wait reports whether event came before the reign ended or patience ran out.
func (g *reign) wait(event <-chan struct{}, patience time.Duration) bool {
	select {
	case <-event:
		return true
	default:
	}
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	select {
	case <-event:
		return true
	case <-g.ctx.Done():
	case <-timeout.C:
	}
	return false
}

// Commit implements core.Log.
func (n *Node) Commit(b *core.Batch) error {
	g := n.leading()
	if g == nil {
		return n.refusal()
	}
	if !g.wait(g.ready, n.options.Patience) {
		return errUnconfirmed
	}
	return g.writes.commit(b)
}

// Writable implements core.Log.
func (n *Node) Writable() error {
	if n.leading() == nil {
		return n.refusal()
	}
	return nil
}

// refusal is what a write gets from a node that does not lead.
func (n *Node) refusal() error {
	if err := n.failure(); err != nil {
		return err
	}
	if leader, known := n.leader(); !known || leader == n.self {
		return errNoLeader
	}
	return errFollower
}

// Confirm implements core.Log. A read on the leader is linearizable. One on a
// follower may lag, but not by all that a restart has yet to apply again.
func (n *Node) Confirm() error {
	// Others may name this node as the leader a moment before its reign begins.
	r := n.raft.Load()
	elected := r != nil && r.State() == raft.Leader
	switch g := n.reign.Load(); {
	case g != nil && g.wait(g.ready, n.options.Patience) && g.wait(g.reads.ask(), n.options.Patience):
		return nil
	case g != nil || elected:
		return errUnconfirmed
	case !n.freshness.loaded.Load():
		return core.ErrLoading
	}
	return nil
}

// handOver asks the voter that is furthest along to take the lead.
func (n *Node) handOver(r *raft.Raft) {
	var heir *raft.Server
	var furthest uint64
	for _, s := range n.members() {
		last, up := n.contacts.heardFrom(identify(s))
		if up && s.Suffrage == raft.Voter && s.ID != n.self.id() && last.Applied >= furthest {
			heir, furthest = &s, last.Applied
		}
	}
	if heir == nil {
		return
	}
	if err := await(n.ctx, r.LeadershipTransferToServer(heir.ID, heir.Address)); err != nil {
		n.log().Warn("could not hand the lead over, so the others will elect a leader", "cause", err)
	}
}
